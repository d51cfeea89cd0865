"""Runs several engines in turn on one join, and checks that they give the same rows."""

import functools
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

import peer
from runner import BenchError, Runner, Sink, Usage, typical
from shapes import Shape

Entrant = Callable[[Sink], Usage]


@dataclass(frozen=True)
class Digest:
    """What an output holds, whatever the order of its rows and however it is cut into files."""

    headers: frozenset[bytes]
    rows: int
    hash_sum: int
    row_bytes: int


def digest(files: Iterable[Path]) -> Digest:
    headers, rows, hash_sum, row_bytes = set(), 0, 0, 0
    for path in files:
        with path.open("rb") as file:
            header = file.readline()
        headers.add(header)
        row_bytes += path.stat().st_size - len(header)
        lines = pl.scan_lines(path, glob=False).slice(1)
        totals = lines.select(pl.len(), pl.col("line").hash().cast(pl.Int128).sum())
        count, total = totals.collect(engine="streaming").row(0)
        rows += count
        hash_sum += total
    return Digest(frozenset(headers), rows, hash_sum, row_bytes)


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Contest:
    """All the runs of one shape, which must all give the same rows."""

    def __init__(self, runner: Runner, shape: Shape, repeats: int) -> None:
        self._runner = runner
        self._shape = shape
        self._repeats = repeats
        self._first: tuple[str, Digest] | None = None

    def tenon(self, *options: str) -> Entrant:
        return lambda sink: self._runner.tenon(self._shape, sink, options)

    def peer(self, engine: str, sink: Sink, memory: str | None = None) -> Entrant:
        """Tries each of the engine's variants once, and returns the fastest."""
        run = functools.partial(self._runner.peer, self._shape, engine=engine, memory=memory)
        seconds, errors = {}, []
        for variant in peer.VARIANTS[engine]:
            name = f"{self._shape.name}, {sink.value}: trying {engine} ({variant})"
            try:
                seconds[variant] = run(sink, variant=variant).seconds
                progress(f"{name}: {seconds[variant]:.2f} s")
            except BenchError as error:
                # A variant may run out of memory where another does not.
                errors.append(str(error))
                progress(f"{name}: failed")
        if not seconds:
            raise BenchError(f"{engine} failed with all of its settings\n{errors[0]}")
        return functools.partial(run, variant=min(seconds, key=seconds.__getitem__))

    def run(self, entrants: Mapping[str, Entrant], sink: Sink) -> dict[str, Usage]:
        runs: dict[str, list[Usage]] = {name: [] for name in entrants}
        for repeat in range(self._repeats):
            for name, entrant in entrants.items():
                runs[name].append(entrant(sink))
                progress(
                    f"{self._shape.name}, {sink.value}: {name}: {runs[name][-1].seconds:.2f} s"
                )
                if repeat == 0:
                    if sink is Sink.PIPE:
                        entrant(Sink.KEPT_PIPE)
                    self._check_output(f"{name} ({sink.value})")
        return {name: typical(usages) for name, usages in runs.items()}

    @property
    def output_bytes(self) -> int:
        assert self._first, "nothing has run"
        return self._first[1].row_bytes

    def _check_output(self, name: str) -> None:
        found = digest(self._runner.output_files())
        if found.rows != (rows := self._shape.rows["inner"]):
            raise BenchError(f"{self._shape.name}: {name} wrote {found.rows:,} rows, not {rows:,}")
        first_name, first = self._first = self._first or (name, found)
        if found != first:
            raise BenchError(
                f"{self._shape.name}: the rows differ\n  {first_name}: {first}\n  {name}: {found}"
            )
