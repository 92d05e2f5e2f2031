"""Runs clang-tidy on C++ files, skipping each one that passed before with the same flags and the same includes."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLANG_TIDY = "clang-tidy-22"
OPTIONS = (
    "--quiet",
    "--extra-arg=-w",  # Compiler warnings are the build's business.
    "--extra-arg=-fdelayed-template-parsing",  # Most of the time goes on libraries' templates that nothing uses.
)


@dataclass(frozen=True)
class Unit:
    """One entry of a compilation database."""

    file: Path
    build: Path
    arguments: tuple[str, ...]


def without_precompiled_header(arguments: list[str]) -> list[str]:
    """Clang cannot read GCC's, and without it a missing #include shows."""
    if "-include" in arguments:
        at = arguments.index("-include")
        arguments = arguments[:at] + arguments[at + 2 :]
    return [argument for argument in arguments if "pch" not in argument.split("-")]


def read_units(builds: list[Path]) -> dict[Path, Unit]:
    """A file that several builds compile is checked as the first of them compiles it."""
    units: dict[Path, Unit] = {}
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if not entry["file"].endswith(".cpp"):
                continue
            arguments = shlex.split(entry["command"])
            output = arguments.index("-o")
            del arguments[output : output + 2]
            arguments = without_precompiled_header(arguments)
            file = Path(entry["file"])
            units.setdefault(file, Unit(file, build, tuple(arguments)))
    return units


@functools.cache
def file_hash(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def fingerprint(unit: Unit, settings: bytes) -> str | None:
    """Covers everything that the verdict depends on. None if the file cannot be preprocessed."""
    rule = subprocess.run([*unit.arguments, "-M"], cwd=unit.build, capture_output=True, text=True)
    if rule.returncode != 0:
        return None
    digest = hashlib.sha256(settings + " ".join(unit.arguments).replace(str(ROOT), "").encode())
    for path in re.findall(r"(?:\\ |[^\s\\])+", rule.stdout)[1:]:
        digest.update(file_hash(str(unit.build / path.replace("\\ ", " "))))
    return digest.hexdigest()


@functools.cache
def target_flags(compiler: str) -> tuple[str, ...]:
    """Clang cannot find Debian's MinGW C++ headers by itself."""
    if "mingw" not in compiler:
        return ()
    search = subprocess.run([compiler, "-xc++", "-E", "-v", os.devnull], capture_output=True, text=True, check=True)
    folders = re.findall(r"^ (/\S+/c\+\+\S*)$", search.stderr, re.M)
    return ("--target=x86_64-w64-mingw32", *(f"-isystem{folder}" for folder in folders))


def check(unit: Unit, settings: bytes, cache: Path) -> bool:
    key = fingerprint(unit, settings)
    if key and (cache / key).exists():
        return True
    compiler, *flags = (argument for argument in unit.arguments if argument not in ("-c", str(unit.file)))
    command = [CLANG_TIDY, *OPTIONS, str(unit.file), "--", *flags, *target_flags(compiler)]
    result = subprocess.run(command, cwd=unit.build, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    if key:
        (cache / key).touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, action="append", required=True, help="a configured build folder")
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="*")
    options = parser.parse_args()

    options.cache.mkdir(parents=True, exist_ok=True)
    units = read_units([build.resolve() for build in options.build])
    settings = subprocess.check_output([CLANG_TIDY, "--version"]).split(b"Host CPU")[0]
    settings += " ".join(OPTIONS).encode() + (ROOT / ".clang-tidy").read_bytes()

    files = [file.resolve() for file in options.files]
    strays = [file for file in files if file not in units]
    for file in strays:
        print(f"{file}: no build compiles this file")
    with ThreadPoolExecutor(options.jobs) as pool:
        verdicts = list(pool.map(lambda file: check(units[file], settings, options.cache), set(files) & set(units)))
    return 0 if all(verdicts) and not strays else 1


if __name__ == "__main__":
    sys.exit(main())
