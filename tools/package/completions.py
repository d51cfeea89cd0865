"""Writes completions for bash, zsh and fish. Usage: completions.py PREFIX PROGRAM"""

import dataclasses
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from help_text import Command, Entry, read_help, write_lines


def options_of(command: Command) -> list[Entry]:
    """With the --left- and --right- forms, which the help only mentions."""
    return command.options + [
        dataclasses.replace(option, names=[f"--{side}-{option.names[-1][2:]}"])
        for option in command.options
        if option.section == "Reading"
        for side in ("left", "right")
    ]


def names_in(options: list[Entry]) -> list[str]:
    return [name for option in options for name in option.names]


def bash(top: Command, commands: list[Command]) -> Iterator[str]:
    def offer(words: list[str]) -> str:
        return f"words={quote(' '.join(words))}"

    yield "_tenon() {"
    yield "  local word=${COMP_WORDS[COMP_CWORD]} words="
    yield '  case "$COMP_CWORD ${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} $word" in'
    first_words = [command.name for command in commands] + names_in(top.options)
    yield f"    '1 '*) {offer(first_words)} ;;"
    for command in commands:
        options = options_of(command)
        for option in options:
            if option.choices:
                yield f"    *' {command.name} {option.names[-1]} '*) {offer(option.choices)} ;;"
        yield f"    *' {command.name} '*' -'*) {offer(names_in(options))} ;;"
    yield "  esac"
    yield '  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")'
    yield "}"
    yield "complete -o default -F _tenon tenon"


def zsh(top: Command, commands: list[Command]) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(r"[][:\\]", r"\\\g<0>", text)

    def specs(options: list[Entry]) -> Iterator[str]:
        for option in options:
            action = "_files" if option.takes_path else f"({' '.join(option.choices)})"
            value = f":{escaped(option.value)}:{action}" if option.value else ""
            for name in option.names:
                yield quote(f"*{name}[{escaped(option.help)}]{value}")

    yield "#compdef tenon"
    yield "if ((CURRENT == 2)); then"
    summaries = (quote(f"{command.name}:{command.summary}") for command in commands)
    yield f"  local -a subcommands=({' '.join(summaries)})"
    yield f"  _describe command subcommands || _arguments {' '.join(specs(top.options))}"
    yield "  return"
    yield "fi"
    yield "shift words"
    yield "((CURRENT--))"
    yield "case $words[1] in"
    for command in commands:
        yield f"  {command.name}) _arguments \\"
        yield from (f"    {spec} \\" for spec in specs(options_of(command)))
        yield "    '*:file:_files' ;;"
    yield "esac"


def fish(top: Command, commands: list[Command]) -> Iterator[str]:
    def quoted(text: str) -> str:
        return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"

    def lines(condition: str, options: list[Entry]) -> Iterator[str]:
        for option in options:
            words = [f"-l {n[2:]}" if n.startswith("--") else f"-s {n[1:]}" for n in option.names]
            if option.value:
                words.append("-r" if option.takes_path else f"-x -a '{' '.join(option.choices)}'")
            yield f"complete -c tenon -n '{condition}' {' '.join(words)} -d {quoted(option.help)}"

    first = "__fish_use_subcommand"
    yield from lines(first, top.options)
    for command in commands:
        yield f"complete -c tenon -n {first} -f -a {command.name} -d {quoted(command.summary)}"
        yield from lines(f"__fish_seen_subcommand_from {command.name}", options_of(command))


def main() -> None:
    prefix, program = map(Path, sys.argv[1:])
    top, commands = read_help(program)
    for path, write in (
        ("bash-completion/completions/tenon", bash),
        ("zsh/site-functions/_tenon", zsh),
        ("fish/vendor_completions.d/tenon.fish", fish),
    ):
        write_lines(prefix / "share" / path, list(write(top, commands)))


if __name__ == "__main__":
    main()
