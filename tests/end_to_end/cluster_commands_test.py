"""The commands that start a cluster, and those that ask it things."""

import json
import signal
import unittest
from dataclasses import replace
from pathlib import Path

from process import wait_until
from tables import BROADCAST, SHAPES, SHUFFLE, Job

from cluster import Cluster


def is_running(pid):
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


class Starting(unittest.TestCase):
    def test_cluster_takes_its_workers_with_it(self):
        for number, status in ((signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)):
            with self.subTest(number), Cluster() as cluster:
                server = cluster.spawn("cluster", "--workers", 3, "--listen", cluster.address)
                server.wait_for("joined the coordinator", times=3)
                self.assertEqual(len(cluster.expect_exact(cluster.submit())["workers"]), 3)
                children = (server.proc / f"task/{server.pid}/children").read_text().split()
                self.assertEqual(len(children), 3)
                server.send(number)
                self.assertEqual(server.wait(), status)
                wait_until(lambda pids=children: not any(map(is_running, pids)), "the workers' end")

    def test_init_makes_credentials_once(self):
        with Cluster() as cluster:
            made = []
            for _ in range(2):
                self.assertEqual(cluster.spawn("init").wait(), 0)
                made.append({file.name: file.read_text() for file in cluster.config.iterdir()})
            self.assertEqual(sorted(made[0]), ["cert.pem", "key.pem", "token"])
            self.assertEqual(made[0], made[1])
            cluster.start("")
            self.assertEqual((cluster.config / "token").read_text(), made[0]["token"])

    def test_worker_before_its_coordinator(self):
        with Cluster() as cluster:
            cluster.spawn("init").wait()
            worker = cluster.spawn_worker()
            worker.wait_for("will keep trying")
            cluster.start()
            worker.wait_for("joined the coordinator")

    def test_idle_worker_drains_at_once(self):
        with Cluster() as cluster:
            leaver, stayer = cluster.start("", "")
            leaver.send(signal.SIGTERM)
            self.assertEqual(leaver.wait(), 0)
            self.assertIn("has drained", cluster.coordinator.log)
            self.assertEqual([each["address"] for each in cluster.ask("workers")], [stayer.address])

    def test_second_signal_ends_a_drain(self):
        with Cluster() as cluster:
            (leaver,) = cluster.start("reduce.start=hang")
            client = cluster.submit()
            leaver.wait_for("reduce.start fired")
            leaver.send(signal.SIGTERM)
            leaver.wait_for("draining")
            leaver.send(signal.SIGTERM)
            self.assertEqual(leaver.wait(), 0)
            cluster.start_worker()
            cluster.expect_exact(client)


class Asking(unittest.TestCase):
    def text(self, client):
        self.assertEqual(client.wait(), 0, client.log)
        return client.out

    def test_life_of_a_detached_job(self):
        with Cluster() as cluster:
            (gate,) = cluster.start("scan=stop@3")
            job_id = self.text(cluster.submit(SHUFFLE, "--detach")).strip()
            gate.wait_until_paused()
            status = cluster.ask("status", job_id)
            self.assertEqual((status["id"], status["state"]), (job_id, "running"))
            self.assertEqual(sum(stage["running"] for stage in status["stages"]), 1)
            self.assertRegex(self.text(cluster.client("jobs")), f"{job_id} +running")
            (worker,) = cluster.ask("workers")
            self.assertEqual((worker["address"], worker["running_tasks"]), (gate.address, 1))
            by_variable = cluster.spawn("workers", env={"TENON_CLUSTER": cluster.address})
            self.assertRegex(self.text(by_variable), f"{gate.address} .* ready")

            waiter = cluster.client("wait", job_id, "--report", "-")
            gate.resume()
            report = json.loads(self.text(waiter))
            self.assertEqual(report["output"]["rows"], cluster.expect_rows(SHUFFLE))
            self.assertEqual(cluster.ask("status", job_id)["report"], report)
            self.assertRegex(self.text(cluster.client("status", job_id)), "succeeded +100%")
            cluster.expect_error(cluster.client("cancel", job_id), "too late")

    def test_wait_exits_as_the_job_did(self):
        with Cluster() as cluster:
            cluster.start()
            job_id = self.text(cluster.submit(SHUFFLE, "--detach")).strip()
            self.assertEqual(cluster.ask("cancel", job_id)["state"], "cancelled")
            cluster.expect_error(cluster.client("wait", job_id), "cancelled")
            for command in ("status", "wait", "cancel"):
                cluster.expect_error(cluster.client(command, "nothing"), "there is no job")

    def test_wrong_usage_exits_with_2(self):
        with Cluster() as cluster:
            cluster.start("")
            join = ["join", "left.csv", "right.csv", "--on"]
            for words, cause in ((["kk", "-o", "out/"], "kk"), (["k"], "needs an output")):
                client = cluster.client(*join, *words)
                self.assertEqual(client.wait(), 2)
                self.assertIn(cause, client.log)

    def test_explain_runs_nothing(self):
        with Cluster() as cluster:
            cluster.start("")
            for job in (SHUFFLE, BROADCAST):
                self.assertIn(job.strategy, self.text(cluster.submit(job, "--explain")).lower())
            self.assertEqual((cluster.ask("jobs"), (cluster.root / "out").exists()), ([], False))

    def test_old_jobs_are_pruned(self):
        with Cluster(keep_jobs=2) as cluster:
            cluster.start("")
            ids = []
            for number in range(4):
                ids.append(self.text(cluster.submit(Job(output=f"{number}/"), "--detach")).strip())
                cluster.ask("wait", ids[-1])
            for _ in ("before a restart", "after it"):
                wait_until(lambda: [job["id"] for job in cluster.ask("jobs")] == ids[2:], "pruning")
                cluster.expect_error(cluster.client("status", ids[0]), "there is no job")
                cluster.coordinator.send(signal.SIGTERM)
                cluster.coordinator.wait()
                cluster.start_coordinator()


class Sharing(unittest.TestCase):
    def test_several_jobs_at_once(self):
        with Cluster() as cluster:
            cluster.start()
            jobs = [replace(job, output=f"{n}{job.output}") for n, job in enumerate(SHAPES * 2)]
            clients = [cluster.submit(job) for job in jobs]
            cluster.coordinator.wait_for("submitted", times=len(jobs))
            for _ in range(2):
                cluster.start_worker(threads=2)
            for client in clients:
                cluster.expect_exact(client)

    def test_small_job_passes_a_large_one(self):
        with Cluster() as cluster:
            # One slot, and a job with many tasks that cannot get past its tenth split.
            (worker,) = cluster.start("scan=stop@1,scan.split9=hang")
            large = cluster.submit()
            worker.wait_until_paused()
            (cluster.root / "tiny.csv").write_text("k,v\n1,2\n")
            small = cluster.client("join", "tiny.csv", "tiny.csv", "--on", "k", "-o", "tiny.txt")
            cluster.coordinator.wait_for("submitted", times=2)
            worker.resume()
            self.assertEqual(small.wait(), 0)
            self.assertEqual((cluster.root / "tiny.txt").read_text(), "k,v,v_right\n1,2,2\n")
            self.assertEqual(
                [job["state"] for job in cluster.ask("jobs")], ["running", "succeeded"]
            )
            worker.kill()
            cluster.start_worker()
            cluster.expect_exact(large)


if __name__ == "__main__":
    unittest.main()
