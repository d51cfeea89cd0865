"""Scratch, output and input that fail or change under a job."""

import gzip
import itertools
import os
import resource
import unittest
from dataclasses import replace

from process import LONG_TESTS
from tables import BROADCAST, LARGE, SHAPES, SHUFFLE, SORTED_FILE, Job, read_output

from cluster import Cluster

FULL = "No space left on device"


def limit_file_size(process, size):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))


def flip_bits(file):
    for offset in range(12345, os.fstat(file.fileno()).st_size, 1 << 20):
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, offset)[0] ^ 4]), offset)


def cut_short(file):
    file.truncate(os.fstat(file.fileno()).st_size // 2)


def empty(file):
    """A file without a name cannot be deleted any further."""
    file.truncate(0)


class Scratch(unittest.TestCase):
    def test_damaged(self):
        cases = list(itertools.product((flip_bits, cut_short, empty), (False, True)))
        for damage, has_peer in cases if LONG_TESTS else (cases[0], cases[3], cases[4]):
            with self.subTest(damage.__name__, has_peer=has_peer), Cluster(LARGE) as cluster:
                cluster.start()
                holder = cluster.start_worker(memory="128MiB", fail="reduce.start=stop@1")
                client = cluster.submit()
                holder.wait_until_paused()
                spills = holder.files_under(cluster.scratch)
                self.assertTrue(spills)
                for spill in spills:
                    with spill.open("r+b") as file:
                        damage(file)
                if has_peer:
                    cluster.start_worker()
                holder.resume()
                self.assertGreater(cluster.expect_exact(client)["task_retries"], 0)
                for reader in cluster.workers:
                    reader.wait_for("failed: ")
                    self.assertRegex(reader.log, "failed its checksum|cannot read spilled data")

    def test_full_on_one_worker(self):
        with Cluster(LARGE) as cluster:
            # The sound worker waits, so that the other gets more than it can hold.
            (gate,) = cluster.start("scan=stop@1")
            full = cluster.start_worker(memory="128MiB")
            limit_file_size(full, 1 << 20)
            client = cluster.submit()
            gate.wait_until_paused()
            full.wait_for("cannot spill to")
            gate.resume()
            self.assertGreater(cluster.expect_exact(client)["task_retries"], 0)

    def test_failing_everywhere(self):
        with Cluster(LARGE) as cluster:
            cluster.start()
            (cluster.folder / "file").touch()
            cluster.start_worker(memory="128MiB", scratch=cluster.folder / "file/scratch")
            cluster.expect_failure(cluster.submit(), "(?s)cannot spill to .*--scratch")


class Output(unittest.TestCase):
    def test_full_or_denied_for_a_task(self):
        causes = {
            f"file.{step}": f"cannot {step} .*: {FULL}" for step in ("write", "sync", "close")
        }
        causes["file.create"] = "cannot create .*: Permission denied"
        for (point, cause), job in zip(causes.items(), itertools.cycle(SHAPES), strict=False):
            with self.subTest(point), Cluster() as cluster:
                cluster.start("")
                cluster.expect_exact(cluster.submit(replace(job, how="left")))
                cluster.workers[0].kill()
                worker = cluster.start_worker(fail=f"{point}=fail@1")
                cluster.expect_error(cluster.submit(replace(job, overwrite=True)), cause)
                self.assertEqual(worker.fired(point), 1)
                cluster.expect_rows(replace(job, how="left"))

    def test_past_a_real_limit(self):
        with Cluster() as cluster:
            (worker,) = cluster.start("")
            limit_file_size(worker, 64 << 10)
            cluster.expect_failure(cluster.submit(SORTED_FILE), "cannot write .*: File too large")

    def test_full_for_the_commit_of_a_cluster(self):
        with Cluster() as cluster:
            # The first start writes files of its own.
            cluster.start_coordinator().kill()
            for point in ("file.write", "file.close", "file.sync", "path.sync"):
                with self.subTest(point):
                    cluster.coordinator.kill()
                    cluster.start_coordinator(fail=f"{point}=fail@1")
                    worker = cluster.start_worker()
                    cluster.expect_failure(cluster.submit(), FULL)
                    worker.kill()

    def test_full_at_each_sync_of_a_commit(self):
        for output, overwrite in itertools.product(("a/out/", "out.csv"), (False, True)):
            with self.subTest(output, overwrite=overwrite), Cluster() as cluster:
                old = Job("broadcast", "left", output=output)
                if overwrite:
                    cluster.expect_exact(cluster.submit(old, embedded=True))
                new = Job(output=output, overwrite=overwrite)
                for time in itertools.count(1):
                    client = cluster.submit(new, embedded=True, fail=f"path.sync=fail@{time}")
                    if client.wait() == 0:
                        break
                    cluster.expect_error(client, FULL)
                    self.assertEqual(cluster.staging(), [])
                    if overwrite:
                        cluster.expect_rows(old)
                    else:
                        self.assertEqual(len(list(cluster.root.iterdir())), 2)
                self.assertGreater(time, 2)
                self.assertEqual(client.fired("path.sync"), 0)
                cluster.expect_exact(client)

    def test_full_at_each_sync_of_a_commit_in_place(self):
        with Cluster() as cluster:
            folder = cluster.root / "out"
            folder.mkdir()
            old = Job("broadcast", "left", output="./", overwrite=True)
            for time in itertools.count(1):
                cluster.expect_exact(cluster.submit(old, embedded=True, cwd=folder))
                before = read_output(folder)
                client = cluster.submit(
                    replace(old, how="inner"),
                    embedded=True,
                    cwd=folder,
                    fail=f"path.sync=fail@{time}",
                )
                if client.wait() == 0:
                    break
                cluster.expect_error(client, FULL)
                if (folder / "_SUCCESS").exists():
                    self.assertTrue(read_output(folder) == before, f"new output after sync {time}")
            self.assertGreater(time, 2)
            cluster.expect_exact(client)


class Input(unittest.TestCase):
    def test_changed_after_planning(self):
        def truncate(path):
            os.truncate(path, path.stat().st_size // 2)

        def swap(path):
            """For a newer file of the same size."""
            other = path.with_suffix(".new")
            other.write_text(path.read_text().replace("x", "y"))
            os.utime(other, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns + 1_000_000_000))
            other.replace(path)

        changed = "left.csv changed while the job was reading it"
        missing = "left.csv: No such file"
        for (change, cause), job in itertools.product(
            ((truncate, changed), (swap, changed), (os.unlink, missing)), (SHUFFLE, BROADCAST)
        ):
            with self.subTest(change.__name__, job=job), Cluster() as cluster:
                (worker,) = cluster.start("scan.split2=stop@1")
                client = cluster.submit(job)
                worker.wait_until_paused()
                change(cluster.root / "left.csv")
                worker.resume()
                cluster.expect_failure(client, cause)

    def test_a_bad_row_is_not_retried(self):
        for job in (SHUFFLE, BROADCAST):
            with self.subTest(job), Cluster() as cluster:
                workers = cluster.start("", "")
                left = cluster.root / "left.csv"
                lines = left.read_text().splitlines(keepends=True)
                left.write_text("".join([*lines[:3000], "1,2,3\n", *lines[3000:]]))
                cluster.expect_failure(cluster.submit(job), "left.csv:3001: 3 fields")
                self.assertEqual(sum(worker.log.count("3 fields") for worker in workers), 1)

    def test_damaged_gzip_and_parquet_fail_at_once(self):
        with Cluster() as cluster:
            workers = cluster.start("", "")
            packed = gzip.compress((cluster.root / "left.csv").read_bytes())
            for name, data in (("cut.csv.gz", packed[:-100]), ("bad.parquet", b"PAR1" + packed)):
                (cluster.root / name).write_bytes(data)
                client = cluster.client("join", name, "right.csv", "--on", "k", "-o", "out/")
                cluster.expect_error(client, name)
                self.assertFalse((cluster.root / "out").exists())
                self.assertLessEqual(sum(worker.log.count(name) for worker in workers), 1)


if __name__ == "__main__":
    unittest.main()
