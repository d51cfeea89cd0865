"""Workers that die, pause, come and go, lag or do not fit."""

import signal
import unittest

from process import wait_until
from tables import BROADCAST, SHAPES, SHUFFLE, SORTED_FILE, Job

from cluster import COUNT_TASKS, SHORT_LEASE, TASK_ENDS, Cluster


def tasks_of(worker, report):
    return sum(each["tasks"] for each in report["workers"] if each["address"] == worker.address)


class KilledWorker(unittest.TestCase):
    def test_at_each_point(self):
        anywhere = ["scan=kill@1", "task.done=kill@1", "fetch.start=kill@1", "fetch.send=kill@2"]
        cases = [(job, point) for job in SHAPES for point in anywhere]
        cases += [(job, "reduce.partition=kill@1") for job in (SHUFFLE, SORTED_FILE)]
        cases += [(job, "task.wrote=kill@1") for job in (SHUFFLE, BROADCAST, Job(sort=True))]
        for job, point in cases:
            with self.subTest(job=job, point=point), Cluster() as cluster:
                victim, *_ = cluster.start(point, "", "")
                report = cluster.expect_exact(cluster.submit(job))
                victim.wait_until_killed_at(point)
                self.assertGreater(report["task_retries"], 0)

    def test_after_writing_the_one_file(self):
        with Cluster() as cluster:
            (victim,) = cluster.start("task.wrote=kill@1")
            client = cluster.submit(SORTED_FILE)
            victim.wait_until_killed_at("task.wrote")
            self.assertFalse(client.target.exists())
            cluster.start_worker()
            cluster.expect_exact(client)

    def test_between_its_maps_and_the_fetch(self):
        with Cluster() as cluster:
            victim, gate = cluster.start(COUNT_TASKS, "scan=stop@1")
            client = cluster.submit()
            gate.wait_until_paused()
            victim.wait_for("task.done fired", times=5)
            victim.kill()
            cluster.coordinator.wait_for("its connection broke")
            gate.resume()
            self.assertGreaterEqual(cluster.expect_exact(client)["task_retries"], 5)

    def test_only_its_tasks_and_its_readers_run_again(self):
        # The lease is an hour, so only the broken connection can tell the coordinator.
        with Cluster() as cluster:
            count = "scan=sleep:0"
            victim, *others = cluster.start(f"{count},reduce.start=kill@1", count, count)
            report = cluster.expect_exact(cluster.submit())
            victim.wait_until_killed_at("reduce.start")
            self.assertIn("its connection broke", cluster.coordinator.log)

            readers = sum(each.log.count(f"cannot fetch from {victim.address}") for each in others)
            self.assertEqual(report["task_retries"], victim.fired("scan") + 1 + readers)
            self.assertLessEqual(readers, 2 * len(others))
            splits = sum(stage["tasks"] for stage in cluster.stages()[:2])
            self.assertEqual(sum(each.fired("scan") for each in others), splits)

    def test_by_a_task_that_kills_every_worker(self):
        poison = "scan.split3=kill"
        for attempts, workers, cause in ((2, 3, "gave up after 2 attempts"), (4, 2, "no worker")):
            with self.subTest(cause), Cluster(attempts=attempts, worker_wait=1) as cluster:
                started = cluster.start(*[poison] * workers)
                split = r"the split of \S*left.csv from byte [\d,]+ to [\d,]+"
                cluster.expect_failure(cluster.submit(), f"(?s){cause}.*{split}")
                self.assertEqual(sum(worker.fired("scan.split3") for worker in started), 2)
                for worker in started:
                    worker.kill()


class PausedWorker(unittest.TestCase):
    def test_resumed_after_the_commit_changes_nothing(self):
        def snapshot(folder):
            return {
                path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")
            }

        # Before it has made its part, and with the part half written.
        for job, point in ((SHUFFLE, "reduce.start=stop@1"), (SORTED_FILE, "file.write=stop@2")):
            with self.subTest(point), Cluster(**SHORT_LEASE) as cluster:
                (sleeper,) = cluster.start(point)
                client = cluster.submit(job)
                sleeper.wait_until_paused()
                cluster.start_worker()
                cluster.expect_exact(client)
                self.assertIn("its lease ran out", cluster.coordinator.log)

                before = snapshot(cluster.root)
                sleeper.resume()
                sleeper.wait_for("joined the coordinator", times=2)
                # It waits for its tasks before it ends.
                sleeper.send(signal.SIGTERM)
                self.assertEqual(sleeper.wait(), 0)
                self.assertEqual(snapshot(cluster.root), before)


class ChangingWorkers(unittest.TestCase):
    def test_restarted_at_the_same_address(self):
        with Cluster() as cluster:
            victim, reader = cluster.start("reduce.start=stop@1", "reduce.start=stop@1")
            client = cluster.submit()
            victim.wait_until_paused()
            reader.wait_until_paused()
            victim.kill()
            successor = cluster.start_worker(port=victim.port, fail=COUNT_TASKS)
            reader.resume()
            cluster.expect_exact(client)
            self.assertIn("no longer has these blocks", reader.log)
            self.assertGreater(successor.fired(*TASK_ENDS), 0)

    def test_added_in_the_middle_of_a_job(self):
        for job in SHAPES:
            with self.subTest(job), Cluster() as cluster:
                (first,) = cluster.start("scan=stop@2")
                client = cluster.submit(job)
                first.wait_until_paused()
                added = cluster.start_worker()
                first.resume()
                report = cluster.expect_exact(client)
                self.assertGreater(tasks_of(added, report), 0)
                self.assertEqual(report["task_retries"], 0)

    def test_terminated_in_the_middle_of_a_job(self):
        with Cluster() as cluster:
            leaver, gate = cluster.start(COUNT_TASKS, "scan=stop@1")
            client = cluster.submit()
            gate.wait_until_paused()
            leaver.wait_for("task.done fired")
            leaver.send(signal.SIGTERM)
            wait_until(lambda: any(each["draining"] for each in cluster.ask("workers")), "a drain")
            gate.resume()
            report = cluster.expect_exact(client)
            self.assertEqual(leaver.wait(), 0)
            # It served its blocks to the end, and took no task of the next stage.
            self.assertEqual((report["task_retries"], leaver.fired("task.wrote")), (0, 0))
            self.assertIn("has drained", cluster.coordinator.log)

    def test_all_lost_and_one_joins(self):
        with Cluster() as cluster:
            victims = cluster.start("reduce.start=kill@1", "reduce.start=kill@1")
            client = cluster.submit()
            for victim in victims:
                victim.wait_until_killed_at("reduce.start")
            cluster.start_worker()
            cluster.expect_exact(client)

    def test_all_lost_for_good(self):
        with Cluster(worker_wait=1) as cluster:
            (victim,) = cluster.start("task.wrote=kill@2")
            cluster.expect_failure(cluster.submit(), "there has been no worker for 1s")
            victim.wait_until_killed_at("task.wrote")


class SlowWorker(unittest.TestCase):
    def test_gets_a_backup(self):
        cases = [(SHUFFLE, "scan=hang@1"), (SHUFFLE, "reduce.partition=hang@1")]
        cases += [(BROADCAST, "task.wrote=hang@1"), (SORTED_FILE, "reduce.start=hang@1")]
        for job, point in cases:
            with self.subTest(job=job, point=point), Cluster(straggler=0.1) as cluster:
                stuck, _ = cluster.start(point, "")
                report = cluster.expect_exact(cluster.submit(job))
                self.assertEqual(stuck.fired(point.partition("=")[0]), 1)
                self.assertGreater(report["backup_attempts"], 0)
                self.assertNotIn("is lost", cluster.coordinator.log)

    def test_ten_times_slower(self):
        with Cluster(straggler=0.1) as cluster:
            slow, *_ = cluster.start("scan=sleep:400@1-3", *["scan=sleep:40@1-10"] * 2)
            cluster.expect_exact(cluster.submit())
            self.assertGreater(slow.fired("scan"), 0)

    def test_deaf_to_cancellation(self):
        with Cluster(straggler=0.1) as cluster:
            stuck, _ = cluster.start("scan=sleep:3600000@1", "")
            self.assertGreater(cluster.expect_exact(cluster.submit())["backup_attempts"], 0)
            self.assertEqual(stuck.fired("scan"), 1)
            stuck.kill()


class UnfitWorker(unittest.TestCase):
    def test_with_another_protocol_or_no_shared_root(self):
        with Cluster() as cluster:
            cluster.start("")
            for changes, reason in (
                ({"fail": "hello.version=fail"}, "protocol version 0"),
                ({"root": cluster.folder / "logs"}, "no --root of this worker is shared"),
            ):
                cluster.expect_error(cluster.spawn_worker(**changes), f"refused.*{reason}")
                self.assertIn(reason, cluster.coordinator.log)
            self.assertEqual(len(cluster.ask("workers")), 1)

    def test_that_sees_only_some_of_the_storage(self):
        with Cluster() as cluster:
            cluster.start()
            (cluster.root / "corner").mkdir()
            blind = cluster.start_worker(root=cluster.root / "corner")
            cluster.expect_failure(cluster.submit(), f"{blind.address}: .*csv is outside")
            cluster.start_worker()
            self.assertEqual(tasks_of(blind, cluster.expect_exact(cluster.submit())), 0)


if __name__ == "__main__":
    unittest.main()
