"""Copies the libraries that the binaries load into an installation, with their licences."""

import argparse
import functools
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# These belong with the machine's own loader.
GLIBC = re.compile(r"(ld-linux[-\w]*|lib(c|m|mvec|dl|rt|pthread|resolv|util))\.so")
LOADED = re.compile(r"^\s*(\S+) => (.+) \(0x\w+\)$", re.MULTILINE)


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    texts: tuple[Path, ...]


def libraries_of(binary: Path) -> dict[str, Path]:
    """By the name that the loader looks for."""
    listing = subprocess.check_output(["ldd", binary], text=True)
    if "=> not found" in listing:
        sys.exit(f"{binary} needs a library that is missing:\n{listing}")
    found = LOADED.findall(listing)
    return {name: Path(path).resolve() for name, path in found if not GLIBC.match(Path(name).name)}


@functools.cache
def conda_packages(environment: Path) -> dict[Path, Package]:
    """The package of each file in the environment."""
    owners = {}
    for path in environment.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        files = [environment / name for name in record["files"]]
        unpacked = Path(record["extracted_package_dir"])
        if not unpacked.is_dir():
            sys.exit(
                f"the licences in {unpacked} are gone\n"
                f"  Remove {environment}, and ./dev will fetch it again."
            )
        texts = [file for file in unpacked.glob("info/licenses/**/*") if file.is_file()]
        texts += [file for file in files if file.is_relative_to(environment / "share/licenses")]
        # GCC's runtime comes with its exception to the GPL, but without the GPL. Binutils has that.
        if "GCC-exception" in record["license"]:
            texts += sorted(unpacked.parent.glob("binutils_impl*/info/licenses/COPYING3"))[:1]
        package = Package(record["name"], record["version"], record["license"], tuple(texts))
        owners.update(dict.fromkeys(files, package))
    return owners


def debian_package(file: Path) -> Package:
    # dpkg knows some files of /usr/lib under /lib.
    pattern = "*" + str(file).removeprefix("/usr")
    owner = subprocess.check_output(["dpkg-query", "-S", pattern], text=True).split(": ")[0]
    version = subprocess.check_output(["dpkg-query", "-W", "-f", "${Version}", owner], text=True)
    name = owner.split(":")[0]
    return Package(name, version, "see its folder", (Path("/usr/share/doc", name, "copyright"),))


def package_of(file: Path) -> Package:
    environment = next((up for up in file.parents if (up / "conda-meta").is_dir()), None)
    return conda_packages(environment)[file] if environment else debian_package(file)


def write_licences(files: Iterable[Path], folder: Path) -> None:
    lines = ["Tenon comes with these libraries, each under its own licence.", ""]
    for package in sorted(set(map(package_of, files)), key=lambda package: package.name):
        lines.append(f"{package.name} {package.version}: {package.licence}")
        for text in package.texts:
            (folder / package.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / package.name / text.name)
    (folder / "README").write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("binaries", nargs="+", type=Path, help="as built, not as installed")
    parser.add_argument("--strip", required=True, help="the toolchain's strip program")
    parser.add_argument(
        "--compiled-in", action="append", type=Path, default=[], help="a header-only library's file"
    )
    args = parser.parse_args()
    libraries: dict[str, Path] = {}
    for binary in args.binaries:
        libraries |= libraries_of(binary)
    for name, source in libraries.items():
        target = args.prefix / "lib/tenon" / name
        # A running program keeps the old file, but would not survive its being rewritten.
        target.unlink(missing_ok=True)
        subprocess.run([args.strip, "--strip-unneeded", "-o", target, source], check=True)
    headers = [header.resolve() for header in args.compiled_in]
    write_licences([*libraries.values(), *headers], args.prefix / "share/doc/tenon/licenses")


if __name__ == "__main__":
    main()
