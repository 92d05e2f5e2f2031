"""What of the shaders no variant reaches: a file, an entry point, a side of an #if, or one of its macros."""

import re
import subprocess
from collections.abc import Sequence

from fxc.shaders import ENTRY_POINTS, Line, Shader, Variant

MARK = "OFFSTAGE_REACHED_"


def mark_branches(shader: Shader) -> tuple[str, list[str]]:
    """The shader's directives with a numbered mark on each branch, and the complaint for each mark that never shows."""
    text: list[str] = []
    complaints: list[str] = []
    open_conditions: list[Line | None] = []  # None once it has had its #else.

    def mark(line: Line, complaint: str) -> str:
        complaints.append(f"{line.place}: {line.text.strip()} {complaint}")
        return f"{MARK}{len(complaints) - 1}"

    for line in shader.lines:
        directive = found[1] if (found := re.match(r"\s*#\s*(\w+)", line.text)) else ""
        if directive == "endif" and (last := open_conditions.pop()):
            text += ["#else", mark(last, "is never false")]
        text.append(line.text)
        if directive in ("if", "ifdef", "ifndef"):
            open_conditions.append(line)
        elif directive in ("elif", "else"):
            open_conditions[-1] = line if directive == "elif" else None
        else:
            continue
        text.append(mark(line, "is never taken"))
        if "||" in line.text:
            for name in re.findall(r"(?<!!)defined\((\w+)\)", line.text):
                text += [f"#ifdef {name}", mark(line, f"is never taken with {name}"), "#endif"]
    return "\n".join(text) + "\n", complaints


def marks_reached(source: str) -> set[int]:
    command = ["cpp", "-P", "-undef", "-nostdinc", "-w"]
    output = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {int(number) for number in re.findall(rf"{MARK}(\d+)", output)}


def gaps(files: Sequence[str], shaders: Sequence[Shader], variants: Sequence[Variant]) -> list[str]:
    """In `files`. A branch of an include counts as reached when any shader reaches it."""
    used = {line.file for variant in variants for line in variant.shader.lines}
    missing = dict.fromkeys(f"{file}: is in no variant" for file in files if file not in used)
    reached = set()
    for shader in shaders:
        own = [variant for variant in variants if variant.shader is shader]
        for profile, entry in ENTRY_POINTS.items():
            if re.search(rf"\b{entry}\(", shader.text) and all(variant.profile != profile for variant in own):
                missing[f"{shader.file}: {entry} is never compiled"] = None
        marked, complaints = mark_branches(shader)
        missing |= dict.fromkeys(complaints)
        for defines in {variant.defines for variant in own}:
            reached |= {complaints[number] for number in marks_reached(defines + marked)}
    return [gap for gap in missing if gap not in reached and gap.partition(":")[0] in files]
