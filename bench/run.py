"""Times Tenon beside DuckDB and Polars, on data that it makes, and checks every engine's rows.

Markdown tables go to standard output, and progress to standard error. The memory suite needs about
30 GB of free disk.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from runner import HERE, BenchError, Runner
from shapes import PLAIN_SHAPES, Data
from suites import PEERS, SUITES, Bench

TABLE_OF_CELL = {cell: table for suite in SUITES.values() for cell, table in suite.items()}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("--tenon", type=Path, required=True, metavar="PATH", help="the program to time")
    add("--suite", nargs="+", choices=SUITES, default=["text"], help="default: text")
    add("--cell", nargs="+", choices=TABLE_OF_CELL, help="run these in place of whole suites")
    add("--shape", nargs="+", choices=PLAIN_SHAPES, default=list(PLAIN_SHAPES), help="default: all")
    add("--scale", type=float, default=1.0, help="multiplies the numbers of rows; default: 1")
    add("--seed", type=int, default=1, help="for the data; default: 1")
    add("--repeats", type=int, default=3, help="the runs to take the median of; default: 3")
    add(
        "--folder",
        type=Path,
        default=HERE.parent / "build" / "bench",
        help="for the data, which is kept, and the output; default: build/bench",
    )
    args = parser.parse_args()
    if args.scale <= 0 or args.repeats < 1 or args.seed < 0:
        parser.error("--scale and --repeats must be above zero, and --seed not below it")
    return args


def print_conditions(args: argparse.Namespace) -> None:
    tenon = subprocess.check_output([args.tenon.absolute(), "--version"], text=True).strip()
    peers = ", ".join(f"{engine} {version(engine.lower())}" for engine in PEERS)
    cpu = Path("/proc/cpuinfo").read_text().partition("model name")[2].split("\n")[0].strip("\t: ")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    print(
        f"{tenon}, {peers}.\n"
        f"{len(os.sched_getaffinity(0))} cores of {cpu}, {memory / 2**30:.0f} GiB, "
        f"Linux {platform.release()}.\n"
        f"Scale {args.scale:g}, seed {args.seed}, files cached. Times are medians of "
        f"{args.repeats} runs taken in turn, each beside the highest peak RSS.\n"
        "Tenon's time is its whole process. A peer's is the join alone, with its fastest settings; "
        "its RSS includes Python."
    )


def main() -> None:
    args = parse_arguments()
    cells = args.cell or [cell for suite in args.suite for cell in SUITES[suite]]
    folder = args.folder.resolve()
    print_conditions(args)
    data = Data(folder, args.seed)
    with tempfile.TemporaryDirectory(prefix="run-", dir=folder) as work:
        runner = Runner(args.tenon.absolute(), data, Path(work))
        bench = Bench(runner, args.shape, cells, args.scale, args.repeats)
        for table in dict.fromkeys(TABLE_OF_CELL[cell] for cell in cells):
            table(bench)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
