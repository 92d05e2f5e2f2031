"""The project's shaders, and the variants of them that a run of the tests compiled."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

ENTRY_POINTS = {"vs_5_0": "vertex_main", "ps_5_0": "pixel_main", "cs_5_0": "compute_main"}
END_OF_DEFINES = "#line 1\n"  # As gpu::PipelineCache joins them to a shader.


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.number}"


@dataclass(frozen=True, eq=False)
class Shader:
    file: str
    lines: list[Line]  # With its includes.

    @property
    def text(self) -> str:
        return "".join(line.text + "\n" for line in self.lines)


@dataclass(frozen=True)
class Variant:
    shader: Shader
    defines: str
    profile: str
    path: Path  # Its whole source.


def read_shader(root: Path, file: str) -> Shader:
    """Pastes each include in once, as cmake/Shaders.cmake does."""
    pasted: set[str] = set()

    def lines_of(name: str) -> Iterator[Line]:
        for number, text in enumerate((root / name).read_text().splitlines(), 1):
            if include := re.match(r'#include "([^"]+)"', text):
                if include[1] not in pasted:
                    pasted.add(include[1])
                    yield from lines_of(include[1])
                text = text[include.end() :]
            yield Line(name, number, text)

    return Shader(file, list(lines_of(file)))


def read_variants(folder: Path, shaders: Iterable[Shader]) -> list[Variant]:
    """From what vkd3d wrote under VKD3D_SHADER_DUMP_PATH. HLSL that a test holds as a string is left out."""
    by_text = {shader.text: shader for shader in shaders}
    variants = []
    for path in sorted(folder.glob("vkd3d-shader-*-source.hlsl")):
        defines, _, text = path.read_text().partition(END_OF_DEFINES)
        if shader := by_text.get(text):
            variants.append(Variant(shader, defines, path.name.split("-")[-2], path))
    return variants
