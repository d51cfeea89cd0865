"""Prints results as Markdown, a row as soon as it is known."""

from runner import Usage


def table(caption: str, *headings: str) -> None:
    print(f"\n{caption}\n")
    row(*headings)
    print("|" + "---|" * len(headings), flush=True)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def seconds(value: float) -> str:
    return f"{value:.2f} s"


def ratio(value: float) -> str:
    return f"{value:.2f}x"


def peak(usage: Usage) -> str:
    return f"{usage.peak_bytes / 2**20:,.0f} MiB"


def time_and_peak(usage: Usage) -> str:
    return f"{seconds(usage.seconds)}, {peak(usage)}"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
