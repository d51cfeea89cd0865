"""Reads the program's --help, from which the manual and the completions are made."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

# Where CLI11 starts each description.
HELP_COLUMN = 30
NAMES = re.compile(r"\s+(-\w,\s*)?[-\w]+")
VALUE = re.compile(r" (?!REQUIRED|\(Env:)(\S+)")
REMARKS = re.compile(r"( REQUIRED| \(Env:(?P<variable>\w+)\))*")
HEADING = re.compile(r"(\w+):")


@dataclass
class Entry:
    """An option, a positional argument or a subcommand."""

    section: str
    names: list[str]
    value: str
    variable: str | None
    help: str

    @property
    def choices(self) -> list[str]:
        """The fixed words in a value such as "fail|skip" or "C|none"."""
        return [word for word in self.value.split("|") if word.islower()]

    @property
    def takes_path(self) -> bool:
        return "FILE" in self.value or "DIR" in self.value


@dataclass
class Command:
    name: str
    summary: str
    usage: str = ""
    # Paragraphs, before and after the entries.
    description: list[str] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    @property
    def options(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.names[0].startswith("-")]


def parse_entry(section: str, text: str) -> Entry:
    names = NAMES.match(text)
    if not names:
        raise ValueError(f"cannot read this part of the help: {text!r}")
    end, value = names.end(), ""
    if end + 1 != HELP_COLUMN and (found := VALUE.match(text, end)):
        end, value = found.end(), found[1]
    remarks = REMARKS.match(text, end)
    assert remarks
    words = " ".join(text[remarks.end() :].split())
    return Entry(section, re.findall(r"[-\w]+", names[0]), value, remarks["variable"], words)


def parse_command(name: str, summary: str, text: str) -> Command:
    command = Command(name, summary)
    usage = re.search(r"^(?:Usage: )?(tenon .*\[OPTIONS\].*)$", text, re.MULTILINE)
    if not usage:
        raise ValueError(f"the help of {name} has no usage line")
    command.usage = usage[1]
    command.description = re.split(r"\n{2,}", text[: usage.start()].strip())
    for block in re.split(r"\n{2,}", text[usage.end() :].strip()):
        first, _, rest = block.partition("\n")
        heading = HEADING.fullmatch(first)
        if not heading or heading[1] == "Examples":
            command.footer.append(block)
            continue
        entries = re.split(rf"\n(?! {{{HELP_COLUMN}}})", rest)
        command.entries += [parse_entry(heading[1].capitalize(), entry) for entry in entries]
    return command


def ask(program: Path, *words: str) -> str:
    return subprocess.check_output([program, *words], text=True)


def read_help(program: Path) -> tuple[Command, list[Command]]:
    """Returns the program itself and its subcommands."""
    top = parse_command("tenon", "", ask(program, "--help"))
    return top, [
        parse_command(entry.names[0], entry.help, ask(program, entry.names[0], "--help"))
        for entry in top.entries
        if entry.section == "Subcommands"
    ]


def write_lines(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
