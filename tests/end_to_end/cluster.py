"""A cluster of real processes in a temporary folder, for one test.

Leaving a `with Cluster()` block checks what must hold after any fault: nothing is left in staging
or scratch, the next job is exact, every server stops when asked, and no log shows the token.
"""

import json
import os
import re
import signal
import socket
import sys
import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

from process import TENON, Process, wait_until
from proxy import Proxy
from tables import HEADER, SHUFFLE, SMALL, Job, read_output

# Failure points that do nothing but log each task that ends.
TASK_ENDS = ("task.done", "task.wrote")
COUNT_TASKS = ",".join(f"{point}=sleep:0" for point in TASK_ENDS)
# A healthy worker that loses a short lease on a busy machine must not use up a task's attempts.
SHORT_LEASE = {"lease": 1, "attempts": 100}
CRASH = re.compile(r"Sanitizer|runtime error:|tenon: bug at")

check = unittest.TestCase()


class Cluster:
    def __init__(self, tables=SMALL, **settings):
        """`settings` are the coordinator's. No time-out runs out unless a test shortens it."""
        self.tables = tables
        self.settings = {"lease": 3600, "straggler": 3600, "worker_wait": 3600} | settings
        self._resources = ExitStack()
        self.folder = Path(self._resources.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.root, self.scratch = self.folder / "data", self.folder / "scratch"
        self.state, self.config = self.folder / "state", self.folder / "config"
        for folder in (self.root, self.scratch, self.folder / "logs"):
            folder.mkdir()
        self.env = {name: text for name, text in os.environ.items() if "TENON_" not in name} | {
            "HOME": str(self.folder / "home"),
            "XDG_CONFIG_HOME": str(self.folder / "home/config"),
            "XDG_STATE_HOME": str(self.folder / "home/state"),
            "TMPDIR": str(self.scratch),
            "TENON_CONFIG": str(self.config),
        }
        # Given to every process.
        self.security = []
        self.port = self.reserve_port()
        self.address = f"127.0.0.1:{self.port}"
        self.coordinator = None
        self.workers = []
        self._processes = []
        tables.write(self.root)

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        with self._resources:
            try:
                if error_type is None:
                    self._check_aftermath()
            except BaseException:
                self._show_logs()
                raise
            if error_type is not None:
                self._show_logs()

    def reserve_port(self):
        """A port that stays this test's, even while its server is down."""
        holder = self._resources.enter_context(socket.socket())
        holder.bind(("127.0.0.1", 0))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        return holder.getsockname()[1]

    def proxy(self, port, **faults):
        proxy = Proxy(port, **faults)
        self._resources.callback(proxy.close)
        return proxy

    def spawn(self, *words, fail="", cwd=None, env=None, program=TENON):
        files = self.folder / "logs" / str(len(self._processes))
        env = self.env | {"TENON_FAILPOINTS": fail} | (env or {})
        process = Process([program, *words], files, cwd or self.root, env)
        self._processes.append(process)
        self._resources.callback(process.kill)
        return process

    def start_coordinator(self, *options, fail=""):
        settings = [f"--{name.replace('_', '-')}={value}" for name, value in self.settings.items()]
        places = ["--listen", self.address, "--state", self.state, "--root", self.root]
        self.coordinator = self.spawn(
            "coordinator", *places, *settings, *self.security, *options, fail=fail
        )
        self.coordinator.wait_for("coordinator listening")
        return self.coordinator

    def spawn_worker(self, *options, port=None, fail="", env=None, **changes):
        port = port or self.reserve_port()
        settings = {
            "coordinator": self.address,
            "listen": f"127.0.0.1:{port}",
            "root": self.root,
            "threads": 1,
            "memory": "512MiB",
        } | changes
        words = [f"--{name}={value}" for name, value in settings.items()]
        worker = self.spawn("worker", *words, *self.security, *options, fail=fail, env=env)
        worker.port, worker.address = port, settings.get("advertise", settings["listen"])
        self.workers.append(worker)
        return worker

    def start_worker(self, *options, **changes):
        worker = self.spawn_worker(*options, **changes)
        worker.wait_for("joined the coordinator")
        return worker

    def start_worker_behind_proxy(self, **faults):
        """Other workers reach it only through its `proxy`."""
        port = self.reserve_port()
        proxy = self.proxy(port, **faults)
        worker = self.start_worker(port=port, advertise=proxy.address)
        worker.proxy = proxy
        return worker

    def start(self, *failures):
        """Starts the coordinator, and a worker for each list of failure points."""
        self.start_coordinator()
        workers = [self.spawn_worker(fail=fail) for fail in failures]
        for worker in workers:
            worker.wait_for("joined the coordinator")
        return workers

    def client(self, *words, address=None, **how):
        return self.spawn(*words, "--cluster", address or self.address, *self.security, **how)

    def ask(self, *words):
        client = self.client(*words, "--json")
        check.assertEqual(client.wait(), 0, client.log)
        return json.loads(client.out)

    def submit(self, job=SHUFFLE, *options, embedded=False, cwd=None, **how):
        """Returns the waiting client, for `expect_exact` or `expect_failure`."""
        words = ["join", self.root / "left.csv", self.root / "right.csv", *job.options(), *options]
        words += ["--split-size", self.tables.split_size]
        words += [] if "--detach" in options else ["--report", "-"]
        client = (self.spawn if embedded else self.client)(*words, cwd=cwd, **how)
        client.job, client.target = job, (cwd or self.root) / job.output
        return client

    def stages(self):
        """Of the newest job."""
        jobs = self.ask("jobs")
        return jobs[-1]["stages"] if jobs else []

    def expect_rows(self, job, target=None):
        header, *rows = read_output(target or self.root / job.output)
        expected = self.tables.joined(job.how)
        check.assertEqual((header, len(rows)), (HEADER, len(expected)))
        arrange = list if job.sort else sorted
        check.assertTrue(arrange(rows) == arrange(expected), "the rows differ")
        return len(rows)

    def expect_exact(self, client):
        """Returns the report."""
        check.assertEqual(client.wait(), 0, client.log)
        report = json.loads(client.out)
        check.assertEqual(report["strategy"], client.job.strategy)
        check.assertEqual(report["output"]["rows"], self.expect_rows(client.job, client.target))
        for side, name in enumerate(("left", "right")):
            expected = self.tables.counts(side)
            check.assertEqual({count: report[name][count] for count in expected}, expected)
        return report

    def expect_error(self, process, pattern):
        check.assertEqual(process.wait(), 1, process.log)
        check.assertRegex(process.log, pattern)

    def expect_failure(self, client, pattern):
        """For a job whose output did not exist."""
        self.expect_error(client, pattern)
        check.assertFalse(client.target.exists())

    def staging(self):
        return [
            Path(folder, name)
            for folder, subfolders, _ in os.walk(self.root)
            for name in subfolders
            if name.startswith(".tenon-")
        ]

    def _check_aftermath(self):
        workers = [worker for worker in self.workers if worker.is_alive()]
        wait_until(
            lambda: (
                not any(w.files_under(self.scratch) + w.files_under(self.root) for w in workers)
            ),
            "the workers to close their files",
        )
        check.assertEqual(self.staging(), [])
        check.assertEqual(list(self.scratch.iterdir()), [])

        if self.coordinator is not None:
            workers = workers or [self.start_worker()]
            self.tables = SMALL
            SMALL.write(self.root)
            self.expect_exact(self.submit(Job(output="next/"), "--no-sync"))
            for servers in (workers, [self.coordinator]):
                for server in servers:
                    server.send(signal.SIGTERM)
                check.assertEqual([server.wait() for server in servers], [0] * len(servers))

        tokens = [file.read_text().strip() for file in self.config.glob("token")]
        for process in self._processes:
            check.assertFalse(process.is_alive(), process.command)
            check.assertNotRegex(process.log, CRASH)
            check.assertFalse(any(token in process.log + process.out for token in tokens))

    def _show_logs(self):
        for process in self._processes[:4] + self._processes[4:][-8:]:
            print(f"--- {' '.join(process.command)}\n{process.log[-3000:]}", file=sys.stderr)
