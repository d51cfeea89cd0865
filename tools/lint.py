"""Checks or reformats the project's files. `./dev lint` and `./dev format` run it."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path("build")
CLANG_TIDY = ["clang-tidy", "-p", str(BUILD), "--quiet", "--warnings-as-errors=*"]
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
INCLUDE_FLAG = re.compile(r"-I|-isystem|-iquote")


def walk_unignored() -> Iterator[Path]:
    """For a tree without git. Understands the plain patterns that .gitignore holds."""
    patterns = [".git", *(line.rstrip("/") for line in Path(".gitignore").read_text().splitlines())]

    def is_kept(path: Path) -> bool:
        return not any(fnmatch(name, p) for p in patterns for name in (path.name, f"/{path}"))

    for folder, subfolders, names in os.walk("."):
        subfolders[:] = [name for name in subfolders if is_kept(Path(folder, name))]
        yield from filter(is_kept, (Path(folder, name) for name in names))


def project_files() -> list[Path]:
    if not (Path(".git").exists() and shutil.which("git")):
        return sorted(walk_unignored())
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], text=True
    )
    return sorted(path for path in set(map(Path, listing.split("\0"))) if path.is_file())


def run(command: Sequence[str], files: Sequence[Path]) -> bool:
    """Returns whether the tool passed, and shows what it said if it did not."""
    if not files:
        return True
    done = subprocess.run(
        [*command, *files], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if done.returncode:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


@functools.cache
def included_names(file: Path) -> list[str]:
    return [name.decode() for name in INCLUDE.findall(file.read_bytes())]


def reachable_files(source: Path, flags: str) -> set[Path]:
    """The source and the checkout's headers that it may include, whatever `#if` decides."""
    words = (Path(INCLUDE_FLAG.sub("", word, count=1)) for word in shlex.split(flags))
    folders = [word.resolve() for word in words if word.is_absolute() and word.is_dir()]
    folders = [folder.relative_to(ROOT) for folder in folders if folder.is_relative_to(ROOT)]
    found, pending = set(), [source]
    while pending:
        file = Path(os.path.normpath(pending.pop()))
        if file not in found and file.is_file():
            found.add(file)
            pending += [f / name for name in included_names(file) for f in (file.parent, *folders)]
    return found


class Tidy:
    """Runs clang-tidy, but not on inputs that have passed before in any checkout."""

    def __init__(self) -> None:
        self._passed = Path(os.environ["TENON_CACHE"], "clang-tidy")
        self._passed.mkdir(parents=True, exist_ok=True)
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        self._entries = {Path(entry["file"]).resolve(): entry for entry in entries}
        # The compiler and the libraries are those of the environment that holds clang-tidy.
        prefix = Path(shutil.which("clang-tidy") or "").parent.parent
        self._toolchain = sorted(package.name for package in prefix.glob("conda-meta/*.json"))

    def passes(self, source: Path) -> bool:
        verdict = self._verdict_path(source)
        if verdict and verdict.exists():
            return True
        if not run(CLANG_TIDY, [source]):
            return False
        # A file that was edited during the run has not been checked.
        if verdict and verdict == self._verdict_path(source):
            verdict.touch()
        return True

    def _verdict_path(self, source: Path) -> Path | None:
        """None for a file outside the build, whose flags clang-tidy has to guess."""
        entry = self._entries.get(source.resolve())
        if entry is None:
            return None
        settings = {folder / ".clang-tidy" for folder in source.parents}
        files = reachable_files(source, entry["command"]) | set(filter(Path.exists, settings))
        contents = {str(file): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
        checkout = entry["file"].removesuffix(f"/{source}")
        inputs = [CLANG_TIDY, self._toolchain, entry["command"].replace(checkout, ""), contents]
        key = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode())
        return self._passed / key.hexdigest()


def run_clang_tidy(sources: Sequence[Path]) -> bool:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(Tidy().passes, sources))
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["lint", "format"])
    parser.add_argument("files", nargs="*", type=Path, help="default: all of the project's files")
    args = parser.parse_args()
    named = [path.resolve() for path in args.files]
    for path in named:
        if not (path.is_file() and path.is_relative_to(ROOT)):
            parser.error(f"{path} is not a file of the project")
    os.chdir(ROOT)
    files = [path.relative_to(ROOT) for path in named] or project_files()

    cpp_and_proto = [file for file in files if file.suffix in (".cc", ".h", ".proto")]
    python = [file for file in files if file.suffix == ".py"]
    scripts = ("dev", ".ci/run", "deploy/compose", "deploy/compose-test")
    shell = [file for file in files if file.suffix == ".sh" or str(file) in scripts]
    if args.action == "format":
        results = {
            "clang-format": run(["clang-format", "-i"], cpp_and_proto),
            "ruff check": run(["ruff", "check", "--select=I", "--fix"], python),
            "ruff format": run(["ruff", "format"], python),
        }
    else:
        results = {
            "clang-format": run(["clang-format", "--dry-run", "--Werror"], cpp_and_proto),
            "ruff check": run(["ruff", "check"], python),
            "ruff format": run(["ruff", "format", "--diff"], python),
            "mypy": run(["mypy"], [file for file in python if file.parts[0] != "tests"]),
            "shellcheck": run(["shellcheck", "-x"], shell),
            "clang-tidy": run_clang_tidy([file for file in files if file.suffix == ".cc"]),
        }
    failed = [tool for tool, passed in results.items() if not passed]
    print(f"{args.action}: {', '.join(failed)} failed" if failed else f"{args.action}: passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
