"""A coordinator and one-thread workers on this machine's loopback interface."""

import contextlib
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from contest import Entrant
from runner import BenchError, Runner, Sink, Usage

PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    log: Path

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@dataclass(frozen=True)
class Cluster:
    address: str
    workers: list[Server]

    @property
    def shuffle_options(self) -> list[str]:
        return ["--cluster", self.address, "--strategy", "shuffle", "--no-sync"]

    def with_worker_peak(self, client: Entrant) -> Entrant:
        """Reports the largest worker's peak RSS in place of the client's."""

        def run(sink: Sink) -> Usage:
            usage = client(sink)
            return replace(usage, peak_bytes=max(w.peak_bytes() for w in self.workers))

        return run


@contextlib.contextmanager
def _serve(runner: Runner, log: Path, *arguments: str | Path) -> Iterator[Server]:
    roots = ["--root", str(runner.data.folder), "--root", str(runner.work)]
    with log.open("wb") as file:
        process = subprocess.Popen(
            [runner.tenon_path, *arguments, *roots],
            env=runner.environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
        )
    try:
        yield Server(process, log)
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _polls(servers: list[Server]) -> Iterator[None]:
    """Yields again and again, and fails once a server has died or the wait is too long."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and all(s.process.poll() is None for s in servers):
        yield
        time.sleep(0.05)
    raise BenchError("the cluster did not start\n" + "".join(s.log.read_text() for s in servers))


@contextlib.contextmanager
def start_cluster(runner: Runner, worker_count: int) -> Iterator[Cluster]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=runner.work)))

        def serve(name: str, *arguments: str | Path) -> Server:
            return stack.enter_context(_serve(runner, folder / f"{name}.log", *arguments))

        state = folder / "state"
        head = serve("coordinator", "coordinator", "--listen", "127.0.0.1:0", "--state", state)
        for _ in _polls([head]):
            if listening := re.search(r"listening on (127\.0\.0\.1:\d+)\D", head.log.read_text()):
                address = listening[1]
                break

        workers = []
        for name in (f"worker-{number}" for number in range(worker_count)):
            (folder / name).mkdir()
            options = ["--coordinator", address, "--threads", "1", "--scratch", str(folder / name)]
            workers.append(serve(name, "worker", *options))
        for _ in _polls([head, *workers]):
            listing = subprocess.check_output(
                [runner.tenon_path, "workers", "--cluster", address, "--json"],
                env=runner.environment,
            )
            if len(json.loads(listing)) == worker_count:
                break
        yield Cluster(address, workers)
