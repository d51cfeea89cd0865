"""--memory bounds the peak resident memory of the whole process, embedded and in a worker."""

import json
import re
import sys
import unittest
from pathlib import Path

from process import TENON

from cluster import Cluster

LIMIT_KIB = 128 * 1024
OPTIONS = ["--on", "k", "--no-sync", "--report", "-"]
# A sanitizer's shadow memory is several times the limit.
IS_SANITIZED = re.search(rb"__[at]san_init", Path(TENON).read_bytes())
# A child of Python starts with Python's peak. One more process in between hides that.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("peak", usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def write_rows(path, lines):
    with path.open("w") as file:
        file.write("k,v\n")
        file.writelines(lines)


def long_rows(count, key=str):
    return (f"{key(row)},{row:0>90}\n" for row in range(count))


@unittest.skipIf(IS_SANITIZED, "memory is not measured under a sanitizer")
class MemoryTest(unittest.TestCase):
    def join_here(self, cluster, *words):
        """Returns the report."""
        command = [TENON, "join", *words, *OPTIONS, "--memory=128MiB", "-o", "out", "--overwrite"]
        process = cluster.spawn("-S", "-c", MEASURE, *command, program=sys.executable)
        self.assertEqual(process.wait(), 0, process.log)
        self.assertLess(int(re.search(r"peak (\d+)", process.log)[1]), LIMIT_KIB, words)
        return json.loads(process.out)

    def test_inputs_larger_than_the_limit(self):
        with Cluster() as cluster:
            write_rows(cluster.root / "big.csv", long_rows(1_500_000))
            for options in (["--strategy=broadcast", "--threads=16"], ["--sort", "--partitions=1"]):
                report = self.join_here(cluster, "big.csv", "big.csv", *options)
                self.assertEqual(report["output"]["rows"], 1_500_000)
                self.assertEqual(report["strategy"], "shuffle")
                self.assertGreater(report["spill_bytes"], 0)
            self.assertGreater(report["resplits"], 0)

    def test_one_key_larger_than_the_limit_on_both_sides(self):
        with Cluster() as cluster:
            write_rows(cluster.root / "hot.csv", (f"hot,{row}\n" for row in range(4_000_000)))
            report = self.join_here(cluster, "hot.csv", "hot.csv", "--how=semi")
            self.assertEqual(report["output"]["rows"], 4_000_000)
            self.assertEqual(report["right"]["matched"], 4_000_000)
            self.assertGreater(report["piecewise_joins"], 0)

    def test_rows_of_an_eighth_of_the_limit(self):
        value = '"' + 'ab""c,\n' * (16 * 2**20 // 7 - 2) + '"'
        with Cluster() as cluster:
            write_rows(cluster.root / "keys.csv", long_rows(5))
            rows = (
                f"{key},{value}\n" + "".join(long_rows(50_000, "x{}".format)) for key in range(5)
            )
            write_rows(cluster.root / "huge.csv", rows)
            for words in (
                ["huge.csv"],
                ["keys.csv", "--sort"],
                ["keys.csv", "--select=upper(l.v)"],
            ):
                report = self.join_here(cluster, "huge.csv", *words)
                self.assertGreater(report["output"]["bytes"], 5 * len(value))

    def test_a_long_row_beside_a_table_that_nearly_fills_the_memory(self):
        with Cluster() as cluster:
            write_rows(
                cluster.root / "table.csv", (f"{row},{'t' * 1000}\n" for row in range(41_000))
            )
            write_rows(cluster.root / "long.csv", [f"0,{'x' * 15 * 2**20}\n", *long_rows(300_000)])
            report = self.join_here(cluster, "long.csv", "table.csv")
            self.assertEqual(report["output"]["rows"], 41_001)

    def test_thousands_of_computed_columns(self):
        with Cluster() as cluster:
            write_rows(cluster.root / "rows.csv", long_rows(600))
            select = "--select=" + ",".join(["upper(l.v)"] * 4000)
            report = self.join_here(cluster, "rows.csv", "rows.csv", select, "--no-out-header")
            self.assertEqual(report["output"]["bytes"], 600 * 4000 * 91)

    def test_workers_with_several_jobs_at_once(self):
        with Cluster() as cluster:
            write_rows(cluster.root / "big.csv", long_rows(1_200_000))
            write_rows(cluster.root / "small.csv", long_rows(200_000))
            cluster.start_coordinator()
            workers = [cluster.start_worker(memory="128MiB", threads=2) for _ in range(2)]
            jobs = [
                ("big.csv", "--sort"),
                ("small.csv", "--how=semi"),
                ("small.csv", "--how=right"),
            ]
            clients = [
                cluster.client("join", "big.csv", *words, *OPTIONS, "-o", f"out{number}/")
                for number, words in enumerate(jobs)
            ]
            for client, rows in zip(clients, (1_200_000, 200_000, 200_000), strict=True):
                self.assertEqual(client.wait(), 0, client.log)
                self.assertEqual(json.loads(client.out)["output"]["rows"], rows)
            self.assertGreater(json.loads(clients[0].out)["spill_bytes"], 0)
            for worker in workers:
                peak = re.search(r"VmHWM:\s*(\d+)", (worker.proc / "status").read_text())[1]
                self.assertLess(int(peak), LIMIT_KIB)


if __name__ == "__main__":
    unittest.main()
