"""Runs one join in DuckDB or Polars: peer.py JOB_AS_JSON.

The clock starts after the imports and stops before the process exits.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    # Which columns are read as integers: "key" or "all". The others stay text.
    integers: str = "key"
    # Whether to write several files where a folder is wanted. One file can be faster.
    many_files: bool = False
    polars_engine: str = "streaming"
    duckdb_buffer_bytes: int | None = None


# The settings that can win; each is tried in each cell. These gained nothing: decimals and dates,
# a text key where an integer will do, keeping the input's order, forcing the build side, DuckDB's
# strict_mode=false, and Polars' larger batches and partitioned sink.
VARIANTS = {
    "DuckDB": {
        "integer key": Settings(),
        "integers": Settings(integers="all"),
        "integer key, small buffers, per-thread files": Settings(
            many_files=True, duckdb_buffer_bytes=4 << 20
        ),
    },
    "Polars": {
        "streaming, integer key": Settings(),
        "streaming, integers": Settings(integers="all"),
        "in memory, integers": Settings(integers="all", polars_engine="in-memory"),
    },
}


@dataclass(frozen=True)
class Job:
    engine: str
    variant: str
    key: str
    # Each input's path, and whether it has quoted fields.
    inputs: list[tuple[str, bool]]
    # A file, or a folder if it ends in "/".
    output: str
    memory: str | None
    scratch: str
    seconds_file: str

    @property
    def settings(self) -> Settings:
        return VARIANTS[self.engine][self.variant]

    @property
    def quoted(self) -> bool:
        return any(quoted for _, quoted in self.inputs)

    @property
    def many_files(self) -> bool:
        return self.settings.many_files and self.output.endswith("/")

    def columns(self, path: str) -> dict[str, bool]:
        """Whether each column of an input is to be read as an integer."""
        with Path(path).open(encoding="utf-8") as file:
            names = file.readline().strip().split(",")
        wanted = names if self.settings.integers == "all" else [self.key]
        return {name: name in wanted and name.endswith(("_id", "quantity")) for name in names}

    def destination(self) -> str:
        if self.many_files or not self.output.endswith("/"):
            return self.output
        Path(self.output).mkdir()
        return self.output + "part-0.csv"


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def load_duckdb(job: Job) -> Callable[[], None]:
    import duckdb

    def quoting(quoted: bool) -> str:
        return "'\"'" if quoted else "''"

    def read(path: str, quoted: bool) -> str:
        types = {name: "INTEGER" if yes else "VARCHAR" for name, yes in job.columns(path).items()}
        size = job.settings.duckdb_buffer_bytes
        return (
            f"read_csv({sql_text(path)}, auto_detect=false, header=true, delim=',', "
            f"quote={quoting(quoted)}, escape={quoting(quoted)}, columns={types}"
            + (f", buffer_size={size})" if size else ")")
        )

    connection = duckdb.connect(
        config={
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": job.scratch,
            **({"memory_limit": job.memory} if job.memory else {}),
        }
    )
    # The bar would go to standard output, among the rows.
    connection.execute("SET enable_progress_bar = false")
    left, right = (read(*source) for source in job.inputs)
    layout = "PER_THREAD_OUTPUT true" if job.many_files else "USE_TMP_FILE false"

    def join() -> None:
        connection.execute(
            f'COPY (SELECT * FROM {left} l JOIN {right} r USING ("{job.key}")) '
            f"TO {sql_text(job.destination())} (FORMAT csv, QUOTE {quoting(job.quoted)}, {layout})"
        )

    return join


def load_polars(job: Job) -> Callable[[], None]:
    import polars as pl

    left, right = (
        pl.scan_csv(
            path,
            glob=False,
            schema={
                name: pl.Int32 if yes else pl.String for name, yes in job.columns(path).items()
            },
            quote_char='"' if quoted else None,
        )
        for path, quoted in job.inputs
    )

    def join() -> None:
        left.join(right, on=job.key, maintain_order="none").sink_csv(
            job.destination(),
            maintain_order=False,
            quote_style="necessary" if job.quoted else "never",
            engine=job.settings.polars_engine,
        )

    return join


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    join = {"DuckDB": load_duckdb, "Polars": load_polars}[job.engine](job)
    start = time.perf_counter()
    join()
    Path(job.seconds_file).write_text(str(time.perf_counter() - start))


if __name__ == "__main__":
    main()
