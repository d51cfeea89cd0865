"""Many jobs under seeded random kills and pauses. Runs when TENON_LONG_TESTS=1."""

import random
import re
import signal
import statistics
import time
import unittest
from collections import Counter

from process import LONG_TESTS
from tables import Job

from cluster import SHORT_LEASE, Cluster

# So that a job lasts long enough for faults to land in each of its stages.
SLOW = "scan=sleep:10,reduce.partition=sleep:10"
JOBS_AT_ONCE = 2


def usage(process):
    """Resident KiB, and descriptors."""
    resident = re.search(r"VmRSS:\s*(\d+)", (process.proc / "status").read_text())
    return int(resident[1]), len(list((process.proc / "fd").iterdir()))


class Havoc:
    """Has three workers, of which the first is paused at times but never killed."""

    def __init__(self, cluster, seed, faults):
        self.cluster = cluster
        self.chance = random.Random(seed)
        self.faults = faults
        self.workers = cluster.start(SLOW, SLOW, SLOW)
        self.tally = Counter()

    def kill_worker(self):
        index = self.chance.choice((1, 2))
        self.workers[index].kill()
        port = self.chance.choice((self.workers[index].port, None))
        self.workers[index] = self.cluster.start_worker(fail=SLOW, port=port)

    def kill_coordinator(self):
        self.cluster.coordinator.kill()
        self.cluster.start_coordinator()

    def pause(self):
        process = self.chance.choice([*self.workers, self.cluster.coordinator])
        process.send(signal.SIGSTOP)
        # The last outlasts a lease.
        time.sleep(self.chance.choice((0.05, 0.3, 1.3)))
        process.resume()

    def run_round(self):
        clients = []
        for number in range(JOBS_AT_ONCE):
            job = Job(
                strategy=self.chance.choice(("shuffle", "broadcast")),
                how=self.chance.choice(("inner", "left", "right", "full")),
                sort=self.chance.random() < 0.3,
                output=self.chance.choice((f"out{number}/", f"out{number}.csv")),
                overwrite=True,
            )
            clients.append(self.cluster.submit(job))
        for _ in range(2):
            time.sleep(self.chance.uniform(0, 0.15))
            fault = self.chance.choice(self.faults)
            fault(self)
            self.tally[fault.__name__] += 1
        for client in clients:
            report = self.cluster.expect_exact(client)
            self.tally.update(
                jobs=1, retries=report["task_retries"], backups=report["backup_attempts"]
            )


@unittest.skipUnless(LONG_TESTS, "set TENON_LONG_TESTS=1")
class Soak(unittest.TestCase):
    def test_jobs_are_exact_and_usage_is_flat(self):
        with Cluster(**SHORT_LEASE, straggler=0.5, keep_jobs=20) as cluster:
            havoc = Havoc(cluster, 1, (Havoc.kill_worker, Havoc.pause))
            watched = {"coordinator": cluster.coordinator, "worker": havoc.workers[0]}
            samples = {name: [] for name in watched}
            for _ in range(200 // JOBS_AT_ONCE):
                havoc.run_round()
                for name, process in watched.items():
                    samples[name].append(usage(process))
            print(dict(havoc.tally))
            self.assertGreater(havoc.tally["retries"], havoc.tally["jobs"])

            # A sanitizer keeps freed memory for a while, and finds leaks by itself.
            is_sanitized = re.search("lib[at]san", (cluster.coordinator.proc / "maps").read_text())
            for name, series in samples.items():
                early, late = (
                    [statistics.median(column) for column in zip(*window, strict=True)]
                    for window in (series[20:40], series[-20:])
                )
                print(f"{name}: KiB and descriptors {early} in jobs 41-80, {late} in the last 40")
                self.assertLessEqual(late[1], early[1] + 2)
                if not is_sanitized:
                    self.assertLess(late[0], early[0] + 4096)

    def test_jobs_are_exact_when_the_coordinator_dies_too(self):
        with Cluster(**SHORT_LEASE, straggler=0.5) as cluster:
            havoc = Havoc(cluster, 2, (Havoc.kill_worker, Havoc.pause, Havoc.kill_coordinator))
            for _ in range(60 // JOBS_AT_ONCE):
                havoc.run_round()
            print(dict(havoc.tally))
            self.assertEqual(len(cluster.ask("jobs")), havoc.tally["jobs"])


if __name__ == "__main__":
    unittest.main()
