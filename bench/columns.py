"""What the rows of each generated table look like."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Keys: TypeAlias = NDArray[np.int64]
Columns: TypeAlias = dict[str, pl.Expr]

EVENT_BYTES = 200

FIRST_NAMES = "Ada Bo Carlos Dmitri Élodie Fatima Grace Hiroshi Ingrid José Kwame Mei Priya Zoë"
LAST_NAMES = "Andersson Brown Chen Dubois García Ivanova Kowalski Müller Nakamura Okafor Patel"
CITIES = "Amsterdam Bangalore Chicago Kraków Lagos Lisbon Melbourne Montréal Osaka Zürich"
STREETS = "Station Harbour Church Mill Orchard Victoria Market Kingfisher Park"
GOODS = "lamp rope kettle blanket notebook backpack charger saucepan umbrella"
QUALITIES = "compact classic folding heavy-duty organic portable steel wireless"


@dataclass(frozen=True)
class Chunk:
    """Makes columns for a run of consecutive rows."""

    random: np.random.Generator
    keys: Keys
    first_row: int

    def key(self, least: int) -> pl.Expr:
        return pl.lit(pl.Series(self.keys + least))

    def hex_key(self) -> pl.Expr:
        # Multiplying by an odd number maps distinct keys to distinct keys.
        return _hex((self.keys.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15))

    def row_number(self, least: int) -> pl.Expr:
        return pl.lit(pl.Series(np.arange(len(self.keys)) + self.first_row + least))

    def number(self, least: int, limit: int) -> pl.Expr:
        return pl.lit(pl.Series(self.random.integers(least, limit, size=len(self.keys))))

    def word(self, words: str) -> pl.Expr:
        choices = pl.Series(words.split())
        return pl.lit(choices).gather(self.number(0, len(choices)))

    def price(self, limit: int) -> pl.Expr:
        return pl.format("{}.{}{}", self.number(1, limit), self.number(0, 10), self.number(0, 10))

    def date(self) -> pl.Expr:
        return self.number(18_000, 20_000).cast(pl.Date)

    def time(self) -> pl.Expr:
        seconds = self.number(0, 86_400) * 1_000_000_000
        return pl.format("{} {}", self.date(), seconds.cast(pl.Time))

    def token(self) -> pl.Expr:
        return _hex(self.random.integers(2**64, size=len(self.keys), dtype=np.uint64))


def _hex(numbers: NDArray[np.uint64]) -> pl.Expr:
    digits = np.frombuffer(numbers.astype(">u8").tobytes().hex().encode(), dtype="S16")
    return pl.lit(pl.Series(digits).cast(pl.String))


def sales(chunk: Chunk) -> Columns:
    return {
        "sale_id": chunk.row_number(10_000_000),
        "product_id": chunk.key(10_000),
        "buyer_id": chunk.number(1, 1_000_000),
        "quantity": chunk.number(1, 10),
        "price": chunk.price(250),
        "sold_on": chunk.date(),
    }


def products(chunk: Chunk) -> Columns:
    return {
        "product_id": chunk.key(10_000),
        "product": pl.format("{} {}", chunk.word(QUALITIES), chunk.word(GOODS)),
        "category": chunk.word("garden home kitchen office outdoors travel"),
        "list_price": chunk.price(250),
    }


def orders(chunk: Chunk) -> Columns:
    return {
        "order_id": chunk.row_number(10_000_000),
        "customer_id": chunk.key(1_000_000),
        "ordered_at": chunk.time(),
        "sku": pl.format("SKU-{}", chunk.number(10_000, 100_000)),
        "quantity": chunk.number(1, 10),
        "price": chunk.price(1_000),
        "status": chunk.word("delivered delivered shipped paid returned cancelled"),
        "channel": chunk.word("web mobile store phone partner"),
        "warehouse": chunk.word(CITIES),
    }


def customers(chunk: Chunk) -> Columns:
    first, last = chunk.word(FIRST_NAMES), chunk.word(LAST_NAMES)
    street = pl.format("{} {} Road", chunk.number(1, 300), chunk.word(STREETS))
    # The comma puts one address in twenty in quotes.
    flat = pl.format("Flat {}, {}", chunk.number(1, 40), street)
    email = pl.format("{}.{}{}@example.com", first, last, chunk.number(1, 100_000))
    return {
        "customer_id": chunk.key(1_000_000),
        "name": pl.format("{} {}", first, last),
        "email": email.str.to_lowercase(),
        "address": pl.when(chunk.number(0, 20) == 0).then(flat).otherwise(street),
        "city": chunk.word(CITIES),
        "joined_at": chunk.time(),
    }


def sessions(value: str) -> Callable[[Chunk], Columns]:
    return lambda chunk: {"session": chunk.hex_key(), value: chunk.number(10**7, 10**8)}


def events(payload: str) -> Callable[[Chunk], Columns]:
    """Rows of EVENT_BYTES each, random enough not to vanish under compression."""
    return lambda chunk: {
        "device_id": chunk.key(10**12),
        payload: pl.concat_str([chunk.token() for _ in range(11)], separator="-").str.head(185),
    }
