#!/usr/bin/env python3
"""Runs the cases of TOML files against the tenon program.

A file has a [files] table of paths and their text, and a [[case]] for each case:

  name    what the case shows
  run     a bash script, which starts in a new folder that holds the files
  files   more files, for this case alone
  fails   the exit status to expect, or true for any of 1, 2 and 3; by default 0
  prints  the exact standard output
  rows    the standard output: a header, then rows in any order
  says    a list of texts to find in standard error
  report  values to find in report.json, under names such as "left.rows"
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

THREADS = 4
TIMEOUT_SECONDS = 120
CASE_FIELDS = {"name", "run", "files", "fails", "prints", "rows", "says", "report"}


def load_cases(path):
    document = tomllib.loads(path.read_text(encoding="utf-8"))
    for case in document["case"]:
        # A misspelt field would otherwise check nothing.
        if unknown := case.keys() - CASE_FIELDS:
            sys.exit(f"{path}: {case['name']}: unknown fields {sorted(unknown)}")
        files = {**document.get("files", {}), **case.get("files", {})}
        yield {**case, "name": f"{path.name}: {case['name']}", "files": files}


def run_script(script, folder, environment):
    """Returns the exit status, standard output and standard error."""
    with subprocess.Popen(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
    ) as shell:
        try:
            streams = shell.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            return f"none after {TIMEOUT_SECONDS} s", "", ""
    return shell.returncode, *(stream.decode(errors="backslashreplace") for stream in streams)


def header_and_rows(text):
    header, _, rows = text.partition("\n")
    return header, Counter(rows.split("\n")), text.endswith("\n")


def flatten(tree, prefix=""):
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def report_faults(expected, path):
    try:
        report = dict(flatten(json.loads(path.read_bytes())))
    except (OSError, ValueError) as error:
        yield f"cannot read the report: {error}"
        return
    for name, value in flatten(expected):
        if report.get(name) != value:
            yield f"the report's {name} is {report.get(name)!r}, not {value!r}"


def outcome_faults(case, status, output, errors):
    fails = case.get("fails", 0)
    statuses = [1, 2, 3] if fails is True else [fails]
    if status not in statuses:
        yield f"the exit status is {status}, not in {statuses}"
    for field, view in (("prints", str), ("rows", header_and_rows)):
        if field in case and view(output) != view(case[field]):
            yield f"the output is {output[:2000]!r}\n  but `{field}` is {case[field]!r}"
    for text in case.get("says", []):
        if text not in errors:
            yield f"standard error lacks {text!r}"


def run_case(case, environment):
    """Returns what went wrong, as lines to print."""
    with tempfile.TemporaryDirectory(prefix="tenon-case-") as folder:
        for name, text in case["files"].items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="")
        status, output, errors = run_script(case["run"], folder, environment)
        faults = list(outcome_faults(case, status, output, errors))
        if "report" in case:
            faults += report_faults(case["report"], Path(folder, "report.json"))
    return faults and faults + [f"| {line}" for line in errors.splitlines()[-10:]]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE.toml")
    args = parser.parse_args()
    if not args.program.is_file():
        parser.error(f"{args.program} is not a file")
    cases = [case for path in args.files for case in load_cases(path)]

    failed = 0
    with tempfile.TemporaryDirectory() as programs, ThreadPoolExecutor(THREADS) as pool:
        Path(programs, "tenon").symlink_to(args.program.resolve())
        # The developer's own TENON_CLUSTER must not receive the cases' jobs.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        environment["PATH"] = programs + os.pathsep + os.environ["PATH"]
        results = pool.map(lambda case: run_case(case, environment), cases)
        for case, faults in zip(cases, results, strict=True):
            if faults:
                failed += 1
                print(f"FAILED {case['name']}", *faults, sep="\n  ", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
