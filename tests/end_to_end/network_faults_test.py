"""Partitions, resets, and messages that are lost, repeated, late or damaged."""

import math
import unittest

from process import wait_until
from tables import BROADCAST, SHAPES, SHUFFLE

from cluster import SHORT_LEASE, Cluster


class Partition(unittest.TestCase):
    def test_from_the_coordinator_but_not_from_storage(self):
        with Cluster(**SHORT_LEASE) as cluster:
            cluster.start()
            link = cluster.proxy(cluster.port)
            loner = cluster.start_worker(
                coordinator=link.address, fail="reduce.start=stop@1,task.wrote=sleep:0"
            )
            client = cluster.submit()
            loner.wait_until_paused()
            link.cut()
            loner.resume()
            # It stages a part of which the coordinator never hears.
            loner.wait_for("task.wrote fired")
            cluster.start_worker()
            cluster.expect_exact(client)
            self.assertIn("its lease ran out", cluster.coordinator.log)
            link.heal()
            loner.wait_for("joined the coordinator", times=2)
            cluster.expect_rows(SHUFFLE)

    def test_one_worker_is_silent_to_the_others(self):
        with Cluster(**SHORT_LEASE) as cluster:
            (reader,) = cluster.start("")
            hidden = cluster.start_worker_behind_proxy()
            hidden.proxy.cut()
            cluster.expect_exact(cluster.submit())
            self.assertIn(f"cannot fetch from {hidden.address}: no answer", reader.log)
            hidden.proxy.heal()

    def test_no_worker_reaches_another(self):
        for job in (SHUFFLE, BROADCAST):
            with self.subTest(job), Cluster() as cluster:
                cluster.start()
                workers = [
                    cluster.start_worker_behind_proxy(reset_after_bytes=0, resets=math.inf)
                    for _ in range(3)
                ]
                client = cluster.submit(job)
                # It is exact if all the blocks come to lie on one worker.
                if client.wait() == 0:
                    cluster.expect_exact(client)
                else:
                    anyone = "|".join(worker.address for worker in workers)
                    cluster.expect_failure(client, f"on ({anyone}): cannot fetch from ({anyone})")
                self.assertTrue(any(worker.proxy.resets for worker in workers))
                for worker in workers:
                    worker.proxy.stop_resetting()


class Reset(unittest.TestCase):
    def test_in_the_middle_of_a_fetch(self):
        for job in SHAPES:
            with self.subTest(job), Cluster() as cluster:
                cluster.start("")
                # Past the handshake.
                holder = cluster.start_worker_behind_proxy(reset_after_bytes=4000, resets=1)
                report = cluster.expect_exact(cluster.submit(job))
                self.assertEqual(holder.proxy.resets, 1)
                self.assertGreater(report["task_retries"], 0)

    def test_of_a_worker_with_a_result_on_its_way(self):
        with Cluster() as cluster:
            cluster.start()
            link = cluster.proxy(cluster.port)
            worker = cluster.start_worker(coordinator=link.address, fail="task.wrote=stop@2")
            client = cluster.submit()
            worker.wait_until_paused()
            link.reset()
            cluster.coordinator.wait_for("its connection broke")
            worker.resume()
            self.assertGreater(cluster.expect_exact(client)["task_retries"], 0)

    def test_of_a_waiting_client(self):
        with Cluster() as cluster:
            (gate,) = cluster.start("scan=stop@1")
            link = cluster.proxy(cluster.port)
            client = cluster.submit(address=link.address)
            gate.wait_until_paused()
            link.reset()
            wait_until(lambda: link.connections > 1, "the client to call again")
            gate.resume()
            cluster.expect_exact(client)
            self.assertEqual(len(cluster.ask("jobs")), 1)


class Messages(unittest.TestCase):
    def test_every_result_repeated(self):
        for job in SHAPES:
            with self.subTest(job), Cluster() as cluster:
                workers = cluster.start("result.repeat=fail", "result.repeat=fail")
                report = cluster.expect_exact(cluster.submit(job))
                self.assertEqual(sum(w.fired("result.repeat") for w in workers), report["tasks"])

    def test_a_result_that_comes_after_its_backup(self):
        with Cluster(straggler=0.1) as cluster:
            cluster.start_coordinator(fail="commit.journalled=stop@1")
            # It reports success as soon as it is told that it has lost.
            late = cluster.start_worker(fail="task.wrote=hang@1")
            cluster.start_worker()
            client = cluster.submit()
            cluster.coordinator.wait_until_paused()
            self.assertEqual(late.fired("task.wrote"), 1)
            # Both attempts have staged their parts.
            staged = len(list(cluster.staging()[0].glob("job-*/attempt-*")))
            cluster.coordinator.resume()
            cluster.expect_exact(client)
            self.assertGreater(staged, len(list(client.target.glob("part-*"))))

    def test_a_flipped_bit_in_a_fetch(self):
        for job in SHAPES:
            with self.subTest(job), Cluster() as cluster:
                holder, reader = cluster.start("fetch.send=fail@1", "")
                cluster.expect_exact(cluster.submit(job))
                self.assertIn(f"{holder.address}: a block failed its checksum", reader.log)


if __name__ == "__main__":
    unittest.main()
