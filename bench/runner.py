"""Runs one join in one engine, and measures it."""

import itertools
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Any

import peer
from shapes import Data, Shape

HERE = Path(__file__).absolute().parent
COPY_BLOCK_BYTES = 256 << 10


class BenchError(Exception):
    """An engine failed, or gave the wrong rows."""


class Sink(Enum):
    PARTS = "parts"
    FILE = "file"
    PIPE = "pipe"
    # A pipe whose reader keeps the rows, so that they can be checked.
    KEPT_PIPE = "kept pipe"


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def typical(runs: Sequence[Usage]) -> Usage:
    """The median times and the highest peak."""
    return Usage(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.peak_bytes for run in runs),
    )


class Runner:
    """Each run starts with its inputs cached, no old output and no dirty pages."""

    def __init__(self, tenon: Path, data: Data, work: Path) -> None:
        self.tenon_path = tenon
        self.data = data
        self.work = work
        # No cluster, token or certificate of the user's takes part.
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.environment["XDG_CONFIG_HOME"] = str(work / "config")
        self._outputs = work / "output"
        self._scratch = work / "scratch"
        self._report = work / "report.json"
        self._file = self._outputs / "joined.csv"

    def tenon(self, shape: Shape, sink: Sink, options: Sequence[str]) -> Usage:
        """Times the whole process."""
        left, right = self._prepare(shape)
        command = [str(self.tenon_path), "join", str(left), str(right), "--on", shape.key]
        command += ["--quiet", "--report", str(self._report), *options]
        if "--cluster" not in options:
            command += ["--scratch", str(self._scratch)]
        if output := self._output(sink):
            command += ["-o", output]
        usage = self._measure(command, sink)
        how = options[options.index("--how") + 1] if "--how" in options else "inner"
        if (rows := self.report()["output"]["rows"]) != shape.rows[how]:
            raise BenchError(f"{shlex.join(command)}: {rows:,} rows, not {shape.rows[how]:,}")
        return usage

    def peer(
        self, shape: Shape, sink: Sink, engine: str, variant: str, memory: str | None
    ) -> Usage:
        """Times the join alone, without Python's start, the imports or the exit."""
        left, right = self._prepare(shape)
        job = peer.Job(
            engine=engine,
            variant=variant,
            key=shape.key,
            inputs=[(str(left), shape.left.quoted), (str(right), shape.right.quoted)],
            output=self._output(sink) or "/dev/stdout",
            memory=memory,
            scratch=str(self._scratch),
            seconds_file=str(self.work / "seconds"),
        )
        usage = self._measure([sys.executable, peer.__file__, json.dumps(asdict(job))], sink)
        return replace(usage, seconds=float(Path(job.seconds_file).read_text()))

    def copy_seconds(self, shape: Shape, size: int) -> float:
        """The time that one thread takes to copy `size` bytes of the inputs to a file."""
        paths = itertools.cycle(self._prepare(shape))
        block = bytearray(COPY_BLOCK_BYTES)
        start = time.perf_counter()
        with self._file.open("wb", buffering=0) as copy:
            while size > 0:
                with next(paths).open("rb", buffering=0) as source:
                    while size > 0 and (count := source.readinto(block)):
                        size -= copy.write(memoryview(block)[: min(count, size)])
        return time.perf_counter() - start

    def report(self) -> Any:  # noqa: ANN401
        """The JSON report of Tenon's last run."""
        return json.loads(self._report.read_bytes())

    def clear_output(self) -> None:
        for folder in (self._outputs, self._scratch):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def output_files(self) -> list[Path]:
        return sorted(self._outputs.rglob("*.csv"))

    def _output(self, sink: Sink) -> str | None:
        return {Sink.PARTS: f"{self._outputs}/parts/", Sink.FILE: str(self._file)}.get(sink)

    def _prepare(self, shape: Shape) -> tuple[Path, Path]:
        self.clear_output()
        self._report.unlink(missing_ok=True)
        inputs = self.data.files(shape)
        subprocess.run(["cat", *inputs], stdout=subprocess.DEVNULL, check=True)
        os.sync()
        return inputs

    def _measure(self, command: list[str], sink: Sink) -> Usage:
        usage_file = self.work / "usage"
        with (
            (self._file if sink is Sink.KEPT_PIPE else Path(os.devnull)).open("wb") as drain,
            subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=drain) as reader,
        ):
            done = subprocess.run(
                [sys.executable, "-I", "-S", str(HERE / "launch.py"), str(usage_file), *command],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=reader.stdin,
                stderr=subprocess.PIPE,
                text=True,
                check=False,
            )
        if done.returncode:
            raise BenchError(f"{shlex.join(command)}: status {done.returncode}\n{done.stderr}")
        seconds, cpu_seconds, peak_bytes = usage_file.read_text().split()
        return Usage(float(seconds), float(cpu_seconds), int(peak_bytes))
