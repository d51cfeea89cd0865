"""Seeded inputs, and what joining them must give, worked out without the program."""

import functools
import json
import random
from collections import defaultdict
from dataclasses import dataclass

HEADER = "k,a,b"


@dataclass(frozen=True)
class Tables:
    """Keys repeat on both sides, some are null, and some are on one side only."""

    left_rows: int = 4000
    right_rows: int = 2000
    keys: int = 2000
    # Of the left's values.
    width: int = 16
    split_size: str = "8KiB"

    @functools.cached_property
    def rows(self):
        chance = random.Random(1)

        def key(first):
            return "" if chance.random() < 0.01 else str(first + chance.randrange(self.keys))

        left = [(key(0), f"a{row}".ljust(self.width, "x")) for row in range(self.left_rows)]
        return left, [(key(self.keys // 4), f"b{row:015}") for row in range(self.right_rows)]

    def write(self, folder):
        for name, header, rows in zip(("left", "right"), ("k,a", "k,b"), self.rows, strict=True):
            with (folder / f"{name}.csv").open("w") as file:
                file.write(f"{header}\n")
                file.writelines(f"{key},{value}\n" for key, value in rows)

    def joined(self, how):
        """In the order of --sort."""
        left, right = self.rows
        values_of = defaultdict(list)
        for key, value in right:
            if key:
                values_of[key].append(value)
        padding = [""] if how in ("left", "full") else []
        rows = [(key, a, b) for key, a in left for b in values_of.get(key, padding)]
        if how in ("right", "full"):
            left_keys = {key for key, _ in left if key}
            rows += [(key, "", b) for key, b in right if key not in left_keys]
        rows.sort(key=lambda row: int(row[0]) if row[0] else float("inf"))
        return [",".join(row) for row in rows]

    def counts(self, side):
        keys = [key for key, _ in self.rows[side]]
        others = {key for key, _ in self.rows[1 - side] if key}
        matched = sum(key in others for key in keys)
        return {
            "rows": len(keys),
            "matched": matched,
            "unmatched": len(keys) - matched,
            "null_keys": keys.count(""),
        }


SMALL = Tables()
# 100 MB, which a worker with 128 MiB has to spill. Few rows match, so the output is small.
LARGE = Tables(left_rows=50_000, keys=50_000, width=2000, split_size="4MiB")


@dataclass(frozen=True)
class Job:
    strategy: str = "shuffle"
    how: str = "inner"
    sort: bool = False
    output: str = "out/"
    overwrite: bool = False

    def options(self):
        words = ["--on", "k", "--strategy", self.strategy, "--how", self.how, "-o", self.output]
        return [
            *words,
            "--partitions",
            12,
            *["--sort"] * self.sort,
            *["--overwrite"] * self.overwrite,
        ]


SHUFFLE = Job()
# An outer join, so the matches of the broadcast side travel too.
BROADCAST = Job("broadcast", "full")
SORTED_FILE = Job("shuffle", "full", sort=True, output="out.csv")
SHAPES = (SHUFFLE, BROADCAST, SORTED_FILE)


def read_output(path):
    """The lines of a file, or the header and rows of a folder whose _SUCCESS is true to it."""
    if path.is_file():
        return path.read_text().splitlines()
    parts = json.loads((path / "_SUCCESS").read_text())["parts"]
    visible = sorted(file.name for file in path.iterdir() if not file.name.startswith("."))
    assert visible == ["_SUCCESS", *(part["name"] for part in parts)], visible
    headers, rows = set(), []
    for part in parts:
        text = (path / part["name"]).read_bytes()
        header, *lines = text.decode().splitlines()
        assert (len(lines), len(text)) == (part["rows"], part["bytes"]), part
        headers.add(header)
        rows += lines
    return [*headers, *rows]
