"""Writes tenon(1), and a page for each subcommand. Usage: manual.py PREFIX PROGRAM"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

from help_text import Command, Entry, ask, read_help, write_lines


def roff(text: str) -> str:
    """Text that prints as it is, and can be pasted into a shell."""
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def paragraphs(blocks: list[str]) -> Iterator[str]:
    for block in blocks:
        lines = [roff(line.strip()) for line in block.splitlines()]
        yield ".PP"
        yield from [".nf", *lines, ".fi"] if block.startswith("Examples:") else lines


def entry_lines(entry: Entry) -> Iterator[str]:
    names = ", ".join(f"\\fB{roff(name)}\\fR" for name in entry.names)
    yield from [".TP", f"{names} \\fI{roff(entry.value)}\\fR" if entry.value else names]
    yield roff(entry.help)
    if entry.variable:
        yield from [".br", f"Environment: \\fB{entry.variable}\\fR"]


def page(title: str, command: Command, version: str, related: list[str]) -> Iterator[str]:
    yield f'.TH {title.upper()} 1 "" "{version}"'
    yield from [".nh", ".ad l"]
    summary = command.summary or " ".join(command.description[0].split())
    yield from [".SH NAME", f"{title} \\- {roff(summary)}"]
    yield from [".SH SYNOPSIS", roff(command.usage)]
    yield from [".SH DESCRIPTION", *paragraphs(command.description)]
    for section, entries in itertools.groupby(command.entries, key=lambda entry: entry.section):
        yield f".SH {section.upper()}"
        for entry in entries:
            yield from entry_lines(entry)
    if command.footer:
        yield from [".SH NOTES", *paragraphs(command.footer)]
    yield from [".SH SEE ALSO", ", ".join(f"\\fB{roff(name)}\\fR(1)" for name in related)]


def main() -> None:
    prefix, program = map(Path, sys.argv[1:])
    folder = prefix / "share/man/man1"
    version = ask(program, "--version").strip()
    top, commands = read_help(program)
    titled = {f"tenon-{command.name}": command for command in commands}
    write_lines(folder / "tenon.1", list(page("tenon", top, version, list(titled))))
    for title, command in titled.items():
        write_lines(folder / f"{title}.1", list(page(title, command, version, ["tenon"])))


if __name__ == "__main__":
    main()
