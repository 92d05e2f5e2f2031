"""Compiles recorded shader variants with Microsoft's compiler, and fails if it objects or they leave code out."""

import argparse
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fxc import coverage
from fxc.shaders import ENTRY_POINTS, Variant, read_shader, read_variants

ROOT = Path(__file__).resolve().parents[3]


def compile_all(command: Sequence[str], variants: Sequence[Variant]) -> list[Variant]:
    """Those that the compiler refused, or warned of."""
    lines = "".join(f"{each.profile} {ENTRY_POINTS[each.profile]} {each.path}\n" for each in variants)
    passed = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return [variant for variant in variants if str(variant.path) not in passed]


def messages_of(variant: Variant) -> list[str]:
    """With the places in the project's own files."""

    def place(found: re.Match[str]) -> str:
        index = int(found[1]) - 1
        return variant.shader.lines[index].place if index < len(variant.shader.lines) else variant.shader.file

    log = Path(f"{variant.path}.log").read_text(errors="replace")
    return [re.sub(r"^.*shader\((\d+),[\d-]+\)", place, line) for line in log.splitlines() if line] or ["refused"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recorded", type=Path, required=True, help="the VKD3D_SHADER_DUMP_PATH of a run")
    parser.add_argument("--passed", type=Path, required=True, help="a file that lists what this compiler has passed")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("command", nargs="+", help="runs fxc.exe")
    arguments = parser.parse_args()

    def named(folder: str, pattern: str) -> list[str]:
        return sorted(str(path.relative_to(ROOT)) for path in (ROOT / folder).rglob(pattern))

    shaders = [read_shader(ROOT, file) for file in named("renderer", "*.hlsl") + named("tests", "*.hlsl")]
    variants = read_variants(arguments.recorded.resolve(), shaders)
    gaps = coverage.gaps(named("renderer", "*.hlsl") + named("renderer", "*.hlsli"), shaders, variants)

    # A recorded file is named after its profile and the hash of its source.
    passed = set(arguments.passed.read_text().split()) if arguments.passed.exists() else set()
    new = [variant for variant in variants if variant.path.name not in passed]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        shares = pool.map(lambda job: compile_all(arguments.command, new[job :: arguments.jobs]), range(arguments.jobs))
        failed = [variant for share in shares for variant in share]
    arguments.passed.write_text("".join(f"{variant.path.name}\n" for variant in variants if variant not in failed))

    examples = {message: variant for variant in failed for message in messages_of(variant)}
    for message, variant in examples.items():
        print(f"{message}\n    as in {ENTRY_POINTS[variant.profile]} of {variant.shader.file}: {variant.path}")
    if gaps:
        print("No test draws these, so Microsoft's compiler has not seen them:", *gaps, sep="\n    ")
    print(
        f"{len(variants)} variants, {len(new)} of them new: {len(failed)} failed; {len(gaps)} gaps in what they cover"
    )
    return 1 if failed or gaps else 0


if __name__ == "__main__":
    sys.exit(main())
