"""The joins that the benchmarks run, and the seeded CSV files that they read."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import columns
from columns import Chunk, Columns, Keys

CHUNK_ROWS = 500_000
HOT_KEY = 0
GIANT_KEY_BYTES = 500_000_000


@dataclass(frozen=True)
class Table:
    name: str
    # One number a row, from which `make_rows` makes that row's key.
    make_keys: Callable[[np.random.Generator], Keys]
    make_rows: Callable[[Chunk], Columns]
    # Whether any field needs quotes. The peers are told when none does.
    quoted: bool = False


@dataclass(frozen=True)
class Shape:
    name: str
    key: str
    left: Table
    right: Table
    # The number of rows in the result, by kind of join.
    rows: dict[str, int]


def drawn(rows: int, choices: int) -> Callable[[np.random.Generator], Keys]:
    return lambda random: random.integers(choices, size=rows)


def shuffled(rows: int) -> Callable[[np.random.Generator], Keys]:
    return lambda random: random.permutation(rows)


def scaled(rows: int, scale: float) -> int:
    return max(10, round(rows * scale))


def lookup(scale: float) -> Shape:
    sales, products = scaled(10_000_000, scale), scaled(10_000, scale)
    left = Table(f"sales-{sales}", drawn(sales, products), columns.sales)
    right = Table(f"products-{products}", shuffled(products), columns.products)
    return Shape("lookup", "product_id", left, right, {"inner": sales})


def wide(scale: float) -> Shape:
    orders, customers = scaled(6_000_000, scale), scaled(1_500_000, scale)
    left = Table(f"orders-{orders}", drawn(orders, customers), columns.orders)
    right = Table(f"customers-{customers}", shuffled(customers), columns.customers, quoted=True)
    return Shape("wide", "customer_id", left, right, {"inner": orders})


def narrow(scale: float) -> Shape:
    rows = scaled(8_000_000, scale)
    left = Table(f"visits-{rows}", shuffled(rows), columns.sessions("user_id"))
    right = Table(f"clicks-{rows}", shuffled(rows), columns.sessions("ad_id"))
    return Shape("narrow", "session", left, right, {"inner": rows})


def skewed(scale: float) -> Shape:
    """The wide shape, with one customer on half of the orders."""
    uniform = wide(scale)

    def make_keys(random: np.random.Generator) -> Keys:
        keys = uniform.left.make_keys(random)
        keys[::2] = HOT_KEY
        return random.permutation(keys)

    left = Table(f"skewed-{uniform.left.name}", make_keys, columns.orders)
    return Shape("skewed", uniform.key, left, uniform.right, uniform.rows)


def giant_key(scale: float) -> Shape:
    """One key holds 500 MB of the right side, which is the smaller, and two rows of the left."""
    hot_right, hot_left = scaled(GIANT_KEY_BYTES // columns.EVENT_BYTES, scale), 2
    both = right_only = scaled(50_000, scale)
    left_only = hot_right + hot_right // 5

    def side(hot: int, first_own: int, own: int) -> Callable[[np.random.Generator], Keys]:
        return lambda random: random.permutation(
            np.concatenate([np.full(hot, HOT_KEY), 1 + np.arange(both), first_own + np.arange(own)])
        )

    left_keys = side(hot_left, 1 + both + right_only, left_only)
    right_keys = side(hot_right, 1 + both, right_only)
    left = Table(f"requests-{hot_right}", left_keys, columns.events("request"))
    right = Table(f"traces-{hot_right}", right_keys, columns.events("trace"))
    inner = hot_left * hot_right + both
    rows = {
        "inner": inner,
        "left": inner + left_only,
        "right": inner + right_only,
        "full": inner + left_only + right_only,
        "semi": hot_left + both,
        "anti": left_only,
    }
    return Shape("giant key", "device_id", left, right, rows)


PLAIN_SHAPES = {"lookup": lookup, "wide": wide, "narrow": narrow}


class Data:
    """Writes each table once, and keeps it until the code that makes tables changes."""

    def __init__(self, folder: Path, seed: int) -> None:
        code = Path(__file__).read_bytes() + Path(columns.__file__).read_bytes()
        self._seed = seed
        self.folder = folder / f"data-{hashlib.sha256(code).hexdigest()[:12]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        for outdated in set(folder.glob("data-" + "[0-9a-f]" * 12)) - {self.folder}:
            shutil.rmtree(outdated)

    def files(self, shape: Shape) -> tuple[Path, Path]:
        for table in (shape.left, shape.right):
            if not self._path(table).exists():
                self._write(table)
        return self._path(shape.left), self._path(shape.right)

    def delete(self, shape: Shape) -> None:
        for table in (shape.left, shape.right):
            self._path(table).unlink(missing_ok=True)

    def _path(self, table: Table) -> Path:
        return self.folder / f"{table.name}-seed{self._seed}.csv"

    def _write(self, table: Table) -> None:
        random = np.random.default_rng([self._seed, *table.name.encode()])
        keys = table.make_keys(random)
        unfinished = self.folder / "unfinished"
        with unfinished.open("wb") as file:
            for start in range(0, len(keys), CHUNK_ROWS):
                chunk = Chunk(random, keys[start : start + CHUNK_ROWS], start)
                pl.select(**table.make_rows(chunk)).write_csv(file, include_header=start == 0)
        unfinished.rename(self._path(table))
