"""Coordinators and embedded runs that are killed, doubled or told to cancel."""

import signal
import unittest
from dataclasses import replace

from process import wait_until
from tables import BROADCAST, SHAPES, SHUFFLE, SORTED_FILE, Job

from cluster import COUNT_TASKS, SHORT_LEASE, TASK_ENDS, Cluster

STAGED_STEPS = ["commit.prepared=kill@1", "commit.published=kill@1"]
GATHER_STEPS = ["commit.gathered=kill@1", "commit.gathered=kill@3"]
IN_PLACE_STEPS = ["commit.intended=kill@1", "commit.moved=kill@1", "commit.moved=kill@3"]
# Each way to publish, with its steps. A job's working folder cannot be swapped.
COMMITS = {
    Job(): GATHER_STEPS + STAGED_STEPS,
    Job(overwrite=True): GATHER_STEPS + STAGED_STEPS,
    Job(output="./", overwrite=True): GATHER_STEPS + STAGED_STEPS + IN_PLACE_STEPS,
    Job(output="out.csv"): STAGED_STEPS,
    Job(output="out.csv", overwrite=True): STAGED_STEPS,
}


class KilledInACommit(unittest.TestCase):
    def kill_in_commit(self, cluster, job, step, victim=None):
        """Checks what a reader sees once `victim`, or else an embedded run, is dead."""
        cwd = cluster.root / ("out" if job.output == "./" else "")
        cwd.mkdir(exist_ok=True)
        old = replace(job, how="left")
        if job.overwrite:
            cluster.expect_exact(cluster.submit(old, embedded=True, cwd=cwd))
        client = cluster.submit(job, cwd=cwd, embedded=not victim, fail="" if victim else step)
        (victim or client).wait_until_killed_at(step)

        if step.startswith(("commit.published", "job.ended")):
            cluster.expect_rows(job, client.target)
        elif step.startswith("commit.moved"):
            self.assertFalse((client.target / "_SUCCESS").exists())
        elif job.overwrite:
            cluster.expect_rows(old, client.target)
        else:
            self.assertFalse(client.target.exists())
        return client

    def test_coordinator(self):
        for job, steps in COMMITS.items():
            for step in ["commit.journalled=kill@1", *steps, "job.ended=kill@1"]:
                with self.subTest(job=job, step=step), Cluster() as cluster:
                    victim = cluster.start_coordinator(fail=step)
                    worker = cluster.start_worker(fail=COUNT_TASKS)
                    client = self.kill_in_commit(cluster, job, step, victim)
                    # With no worker, no task can run again.
                    worker.kill()
                    cluster.start_coordinator()
                    report = cluster.expect_exact(client)
                    self.assertEqual(report["tasks"], worker.fired(*TASK_ENDS))

    def test_embedded_run(self):
        for job, steps in COMMITS.items():
            for step in ["scan=kill@2", *steps]:
                with self.subTest(job=job, step=step), Cluster() as cluster:
                    killed = self.kill_in_commit(cluster, job, step)
                    self.assertTrue(cluster.staging())
                    cwd = killed.target if job.output == "./" else None
                    if step in IN_PLACE_STEPS:
                        # Even a run that is then refused finishes the commit.
                        refused = cluster.submit(Job(output="./"), embedded=True, cwd=cwd)
                        cluster.expect_error(refused, "already exists")
                        cluster.expect_rows(job, killed.target)
                    again = replace(job, how="right", overwrite=True)
                    cluster.expect_exact(cluster.submit(again, embedded=True, cwd=cwd))


class RestartedCoordinator(unittest.TestCase):
    def test_killed_in_a_submission(self):
        for step in ("submit.planned=kill@1", "submit.journalled=kill@1"):
            with self.subTest(step), Cluster() as cluster:
                victim = cluster.start_coordinator(fail=step)
                cluster.start_worker()
                client = cluster.submit()
                victim.wait_until_killed_at(step)
                cluster.start_coordinator()
                cluster.expect_exact(client)
                self.assertEqual(len(cluster.ask("jobs")), 1)

    def test_killed_in_each_stage(self):
        for job in SHAPES:
            with Cluster() as cluster:
                cluster.start("", "")
                cluster.expect_exact(cluster.submit(job))
                sizes = [stage["tasks"] for stage in cluster.stages() if stage["tasks"]]
            for stage, size in enumerate(sizes):
                with self.subTest(job=job, stage=stage):
                    self.kill_after_tasks(job, sum(sizes[:stage]) + (size + 1) // 2)

    def kill_after_tasks(self, job, done):
        with Cluster() as cluster:
            victim = cluster.start_coordinator(fail=f"task.journalled=kill@{done}")
            workers = [cluster.start_worker(fail=COUNT_TASKS) for _ in range(2)]
            client = cluster.submit(job)
            victim.wait_until_killed_at("task.journalled")
            for worker in workers:
                worker.wait_for("no connection to")
            before = sum(worker.fired(*TASK_ENDS) for worker in workers)
            self.assertRegex(cluster.start_coordinator().log, f"resumed, with {done} tasks? done")
            report = cluster.expect_exact(client)
            after = sum(worker.fired(*TASK_ENDS) for worker in workers) - before
            # Each worker may have been about to end a task.
            self.assertIn(after - (report["tasks"] - done), range(len(workers) + 1))
            self.assertEqual(report["task_retries"], 0)

    def test_killed_along_with_a_worker(self):
        with Cluster(**SHORT_LEASE) as cluster:
            victim = cluster.start_coordinator(fail="task.journalled=kill@10")
            worker = cluster.start_worker()
            client = cluster.submit(SORTED_FILE)
            victim.wait_until_killed_at("task.journalled")
            worker.kill()
            cluster.start_coordinator()
            cluster.start_worker()
            self.assertGreaterEqual(cluster.expect_exact(client)["task_retries"], 10)

    def test_terminated(self):
        with Cluster() as cluster:
            (gate,) = cluster.start("task.wrote=stop@2")
            client = cluster.submit(BROADCAST)
            gate.wait_until_paused()
            cluster.coordinator.send(signal.SIGTERM)
            self.assertEqual(cluster.coordinator.wait(), 0)
            cluster.start_coordinator()
            gate.resume()
            self.assertEqual(cluster.expect_exact(client)["task_retries"], 0)


class FullJournal(unittest.TestCase):
    def test_before_the_commit(self):
        for time in (1, 5):
            with self.subTest(time), Cluster() as cluster:
                cluster.start_coordinator(fail=f"journal.write=fail@{time}")
                cluster.start_worker()
                cluster.expect_failure(cluster.submit(), "journal.sqlite: No space left")

    def test_after_the_commit(self):
        with Cluster() as cluster:
            cluster.start("")
            # The job, its tasks and the start of its commit are written before its end.
            time = cluster.expect_exact(cluster.submit(Job(output="first/")))["tasks"] + 3
            cluster.coordinator.kill()
            cluster.start_coordinator(fail=f"journal.write=fail@{time}")
            cluster.workers[0].wait_for("joined the coordinator", times=2)
            cluster.expect_exact(cluster.submit())
            self.assertEqual(cluster.coordinator.fired("journal.write"), 1)
            cluster.coordinator.kill()
            cluster.start_coordinator()
            self.assertEqual(
                cluster.ask("wait", cluster.ask("jobs")[1]["id"])["state"], "succeeded"
            )


class Doubles(unittest.TestCase):
    def test_second_coordinator(self):
        with Cluster() as cluster:
            cluster.start("")
            for listen, state, cause in (
                (cluster.address, cluster.folder / "other", "cannot listen on"),
                ("127.0.0.1:0", cluster.state, "another coordinator is using"),
            ):
                second = cluster.spawn("coordinator", "--listen", listen, "--state", state)
                cluster.expect_error(second, cause)

    def test_submission_repeated_after_a_lost_reply(self):
        with Cluster() as cluster:
            coordinator = cluster.start_coordinator(fail="submit.reply=fail@1-2")
            cluster.start_worker()
            cluster.expect_exact(cluster.submit())
            self.assertEqual((coordinator.fired("submit.reply"), len(cluster.ask("jobs"))), (2, 1))

    def test_two_jobs_with_one_output(self):
        for job in (SHUFFLE, SORTED_FILE):
            with self.subTest(job), Cluster() as cluster:
                (gate,) = cluster.start("scan=stop@1")
                first = cluster.submit(job)
                gate.wait_until_paused()
                for embedded in (False, True):
                    second = cluster.submit(replace(job, overwrite=True), embedded=embedded)
                    cluster.expect_failure(second, "another job is writing")
                gate.resume()
                cluster.expect_exact(first)
                self.assertEqual(len(cluster.ask("jobs")), 1)


class Cancel(unittest.TestCase):
    PHASES = ((SHUFFLE, "scan"), (SHUFFLE, "reduce.partition"), (BROADCAST, "task.wrote"))

    def expect_cancelled(self, cluster, client):
        self.assertFalse(client.target.exists())
        self.assertEqual(cluster.staging(), [])
        self.assertEqual(cluster.ask("jobs")[-1]["state"], "cancelled")

    def test_by_command_or_interrupt_in_each_phase(self):
        for job, point in (*self.PHASES, (SORTED_FILE, "task.wrote")):
            with self.subTest(job=job, point=point), Cluster() as cluster:
                cluster.start()
                for by_command in (True, False):
                    worker = cluster.start_worker(fail=f"{point}=hang")
                    client = cluster.submit(job)
                    worker.wait_for(f"{point} fired")
                    if by_command:
                        cluster.ask("cancel", cluster.ask("jobs")[-1]["id"])
                        cluster.expect_error(client, "cancelled")
                    else:
                        client.send(signal.SIGINT)
                        self.assertEqual(client.wait(), -signal.SIGINT)
                    self.expect_cancelled(cluster, client)
                    # It can end only if its task has.
                    worker.send(signal.SIGTERM)
                    self.assertEqual(worker.wait(), 0)

    def test_interrupt_during_planning(self):
        with Cluster() as cluster:
            coordinator = cluster.start_coordinator(fail="submit.planned=stop@1")
            client = cluster.submit()
            coordinator.wait_until_paused()
            client.send(signal.SIGINT)
            coordinator.resume()
            self.assertEqual(client.wait(), -signal.SIGINT)
            self.expect_cancelled(cluster, client)

    def test_too_late_once_the_commit_has_begun(self):
        for step in ("commit.journalled", "commit.prepared", "commit.published"):
            with self.subTest(step), Cluster() as cluster:
                # Its other threads keep serving, so the cancellation arrives within the commit.
                coordinator = cluster.start_coordinator(fail=f"{step}=hang@1")
                cluster.start_worker()
                client = cluster.submit()
                coordinator.wait_for(f"{step} fired")
                (job,) = cluster.ask("jobs")
                self.assertEqual(job["state"], "committing")
                link = cluster.proxy(cluster.port)
                canceller = cluster.client("cancel", job["id"], address=link.address)
                client.send(signal.SIGINT)
                wait_until(lambda link=link: link.connections, "the call to cancel")
                self.assertEqual(cluster.ask("status", job["id"])["state"], "committing")
                coordinator.kill()
                cluster.start_coordinator()
                cluster.expect_error(canceller, "too late: the job has succeeded")
                cluster.expect_exact(client)

    def test_survives_a_restart(self):
        with Cluster() as cluster:
            victim = cluster.start_coordinator(fail="job.ended=kill@1")
            client = cluster.submit()
            victim.wait_for("submitted")
            client.send(signal.SIGINT)
            victim.wait_until_killed_at("job.ended")
            cluster.start_coordinator()
            self.assertEqual(client.wait(), -signal.SIGINT)
            self.expect_cancelled(cluster, client)

    def test_embedded_run(self):
        with Cluster() as cluster:
            for job, point in self.PHASES:
                client = cluster.submit(job, embedded=True, fail=f"{point}=hang")
                client.wait_for(f"{point} fired")
                client.send(signal.SIGINT)
                self.assertEqual(client.wait(), -signal.SIGINT)
                self.assertEqual((client.target.exists(), cluster.staging()), (False, []))
            client = cluster.submit(embedded=True, fail="commit.prepared=stop@1")
            client.wait_until_paused()
            client.send(signal.SIGINT)
            client.resume()
            cluster.expect_exact(client)


if __name__ == "__main__":
    unittest.main()
