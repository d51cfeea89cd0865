"""What the benchmarks measure. Each function prints one table."""

import contextlib
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass

import markdown
import shapes
from cluster import start_cluster
from contest import Contest, Entrant, progress
from runner import BenchError, Runner, Sink, Usage, typical

PEERS = ("DuckDB", "Polars")
# Tenon's cells, under the sink at which the peers meet them.
TEXT_CELLS = {Sink.PARTS: ["parts", "synced", "cluster"], Sink.FILE: ["file"], Sink.PIPE: ["pipe"]}
MEMORY_LIMIT = "256MiB"
GIANT_KEY_MEMORY_LIMIT = "128MiB"
# Seconds after which a virtual machine has handed freed memory back to its host.
PAUSE = 6


@dataclass(frozen=True)
class Bench:
    runner: Runner
    shape_names: list[str]
    cells: list[str]
    scale: float
    repeats: int

    def plain_shapes(self, *names: str) -> list[shapes.Shape]:
        return [shapes.PLAIN_SHAPES[name](self.scale) for name in names if name in self.shape_names]

    def contest(self, shape: shapes.Shape) -> Contest:
        return Contest(self.runner, shape, self.repeats)

    def input_size(self, shape: shapes.Shape) -> str:
        return markdown.megabytes(sum(p.stat().st_size for p in self.runner.data.files(shape)))


@contextlib.contextmanager
def text_entrant(bench: Bench, contest: Contest, cell: str) -> Iterator[Entrant]:
    if cell == "cluster":
        with start_cluster(bench.runner, 2) as cluster:
            yield cluster.with_worker_peak(contest.tenon(*cluster.shuffle_options))
    else:
        yield contest.tenon() if cell in ("synced", "pipe") else contest.tenon("--no-sync")


def text(bench: Bench) -> None:
    markdown.table(
        "CSV to CSV. `synced` is part files with Tenon waiting for the disk, which the peers never "
        "do. `cluster` is a shuffle into part files on two one-thread workers, with the larger "
        "worker's peak. Copy is one thread copying as many bytes as the output has, to a file.",
        *("Shape", "In, out", "Cell", "Tenon", *PEERS, "Faster peer / Tenon", "Copy"),
    )
    for shape in bench.plain_shapes(*shapes.PLAIN_SHAPES):
        contest = bench.contest(shape)
        for sink, all_cells in TEXT_CELLS.items():
            if not (cells := [cell for cell in all_cells if cell in bench.cells]):
                continue
            peers = {engine: contest.peer(engine, sink) for engine in PEERS}
            with contextlib.ExitStack() as stack:
                ours = {
                    f"Tenon {cell}": stack.enter_context(text_entrant(bench, contest, cell))
                    for cell in cells
                }
                results = contest.run(ours | peers, sink)
            copy_seconds = statistics.median(
                bench.runner.copy_seconds(shape, contest.output_bytes) for _ in range(bench.repeats)
            )
            best = min(results[engine].seconds for engine in PEERS)
            for cell, name in zip(cells, ours, strict=True):
                markdown.row(
                    shape.name,
                    f"{bench.input_size(shape)}, {markdown.megabytes(contest.output_bytes)}",
                    cell,
                    *(markdown.time_and_peak(results[engine]) for engine in (name, *PEERS)),
                    markdown.ratio(best / results[name].seconds),
                    markdown.seconds(copy_seconds),
                )


def limit(bench: Bench) -> None:
    markdown.table(
        f"Into part files, both engines limited to {MEMORY_LIMIT}.",
        *("Shape", "Input", "Tenon", "DuckDB", "DuckDB / Tenon"),
    )
    for shape in bench.plain_shapes("wide", "narrow"):
        contest = bench.contest(shape)
        entrants = {
            "Tenon": contest.tenon("--no-sync", "--memory", MEMORY_LIMIT),
            "DuckDB": contest.peer("DuckDB", Sink.PARTS, MEMORY_LIMIT),
        }
        ours, theirs = contest.run(entrants, Sink.PARTS).values()
        markdown.row(
            shape.name,
            bench.input_size(shape),
            *map(markdown.time_and_peak, (ours, theirs)),
            markdown.ratio(theirs.seconds / ours.seconds),
        )


def tenfold(bench: Bench) -> None:
    markdown.table(
        f"Ten times the input, into part files at {MEMORY_LIMIT}; one run. It has to use fresh "
        "memory for the page cache. So does a 1x run after a pause, but not one straight after "
        "another. Growth is CPU time against each of those.",
        *("Shape", "Input", "Tenon", "CPU", "1x after a pause", "Growth", "1x at once", "Growth"),
    )

    def run(shape: shapes.Shape, pause_seconds: float) -> Usage:
        contest = Contest(bench.runner, shape, repeats=1)
        entrant = contest.tenon("--no-sync", "--memory", MEMORY_LIMIT)
        bench.runner.clear_output()
        time.sleep(pause_seconds)
        return contest.run({"Tenon": entrant}, Sink.PARTS)["Tenon"]

    for shape in bench.plain_shapes("wide", "narrow"):
        small = [typical([run(shape, pause) for _ in range(bench.repeats)]) for pause in (PAUSE, 0)]
        large = shapes.PLAIN_SHAPES[shape.name](bench.scale * 10)
        try:
            grown = run(large, 0)
            size = bench.input_size(large)
        finally:
            bench.runner.data.delete(large)
        cells = [markdown.time_and_peak(grown), markdown.seconds(grown.cpu_seconds)]
        for once in small:
            growth = grown.cpu_seconds / once.cpu_seconds
            cells += [markdown.seconds(once.cpu_seconds), markdown.ratio(growth)]
        markdown.row(shape.name, size, *cells)


def skew(bench: Bench) -> None:
    markdown.table(
        "The wide shape into part files, with uniform keys and with one key on half the left rows. "
        "The share is of the skewed join's bytes, reduced by the busiest worker.",
        *("Where", "Uniform", "Skewed", "Skewed / uniform", "Largest share"),
    )
    # One run at a time, so that the two shapes take turns.
    pair = (shapes.wide(bench.scale), shapes.skewed(bench.scale))
    contests = [Contest(bench.runner, shape, repeats=1) for shape in pair]

    def compare(*options: str) -> list[str]:
        rounds = [
            [c.run({"Tenon": c.tenon(*options)}, Sink.PARTS)["Tenon"] for c in contests]
            for _ in range(bench.repeats)
        ]
        uniform, skewed = (typical(runs).seconds for runs in zip(*rounds, strict=True))
        return [*map(markdown.seconds, (uniform, skewed)), markdown.ratio(skewed / uniform)]

    markdown.row("embedded", *compare("--no-sync"), "")
    with start_cluster(bench.runner, 4) as cluster:
        times = compare(*cluster.shuffle_options)
    reduced = [int(worker["reduced_bytes"]) for worker in bench.runner.report()["workers"]]
    if not any(reduced):
        raise BenchError("the report shows no worker that reduced anything")
    markdown.row("four workers, shuffle", *times, f"{max(reduced) / sum(reduced):.0%}")


def giant_key(bench: Bench) -> None:
    shape = shapes.giant_key(bench.scale)
    key_size = markdown.megabytes(round(shapes.GIANT_KEY_BYTES * bench.scale))
    markdown.table(
        f"One key holds {key_size} of the smaller side, in {bench.input_size(shape)} of input. "
        f"Into a pipe at {GIANT_KEY_MEMORY_LIMIT}; one run.",
        *("Kind", "Rows", "Tenon"),
    )
    for how, rows in shape.rows.items():
        progress(f"{shape.name}: {how}")
        options = ["--how", how, "--memory", GIANT_KEY_MEMORY_LIMIT]
        usage = bench.runner.tenon(shape, Sink.PIPE, options)
        markdown.row(how, f"{rows:,}", markdown.time_and_peak(usage))


SUITES = {
    "text": {cell: text for cells in TEXT_CELLS.values() for cell in cells},
    "memory": {"limit": limit, "tenfold": tenfold, "skew": skew, "giant-key": giant_key},
}
