"""That the check of what Microsoft's compiler has seen can fail, and reads shaders as the build does."""

import re
import subprocess
from pathlib import Path

import pytest
from fxc import coverage
from fxc.__main__ import ROOT, messages_of
from fxc.shaders import Variant, read_shader, read_variants

FILES = {
    "part.hlsli": "#if defined(A) || defined(B)\n#ifdef INNER\n#endif\n#elif COUNT > 1\n#endif\n",
    "whole.hlsl": '#include "part.hlsli"\n#include "part.hlsli"\nvoid vertex_main() {}\nvoid pixel_main() {}\n',
}
EVERY_BRANCH = ["A", "B,INNER", "COUNT 2", "COUNT 1"]


@pytest.fixture
def shader(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return read_shader(tmp_path, "whole.hlsl")


def gaps(shader, macro_sets, profiles=("vs_5_0", "ps_5_0"), files=tuple(FILES)):
    defines = ["".join(f"#define {macro}\n" for macro in macros.split(",")) for macros in macro_sets]
    variants = [Variant(shader, each, profile, Path()) for each in defines for profile in profiles]
    return coverage.gaps(files, [shader], variants)


def test_variants_that_reach_everything_leave_no_gap(shader):
    assert gaps(shader, EVERY_BRANCH) == []


@pytest.mark.parametrize(
    ("macro_sets", "gap"),
    [
        (["A", "B", "COUNT 2", "INNER"], "part.hlsli:2: #ifdef INNER is never taken"),
        (["A,INNER", "B,INNER", "COUNT 2", "COUNT 1"], "part.hlsli:2: #ifdef INNER is never false"),
        (["A", "B,INNER", "COUNT 1"], "part.hlsli:4: #elif COUNT > 1 is never taken"),
        (["A", "B,INNER", "COUNT 2"], "part.hlsli:4: #elif COUNT > 1 is never false"),
        (["A", "A,INNER", "COUNT 2", "COUNT 1"], "part.hlsli:1: #if defined(A) || defined(B) is never taken with B"),
    ],
)
def test_a_branch_that_no_variant_takes_is_a_gap(shader, macro_sets, gap):
    assert gaps(shader, macro_sets) == [gap]


def test_a_file_or_an_entry_point_that_no_variant_has_is_a_gap(shader):
    assert gaps(shader, EVERY_BRANCH, profiles=["vs_5_0"]) == ["whole.hlsl: pixel_main is never compiled"]
    assert gaps(shader, EVERY_BRANCH, files=[*FILES, "new.hlsli"]) == ["new.hlsli: is in no variant"]


def test_a_recorded_variant_is_traced_to_its_files(shader, tmp_path):
    path = tmp_path / "vkd3d-shader-0123-ps_5_0-source.hlsl"
    path.write_text(f"#define A 1\n#line 1\n{shader.text}")
    (tmp_path / "vkd3d-shader-4567-ps_5_0-source.hlsl").write_text("#line 1\nvoid pixel_main() {}\n")
    (variant,) = read_variants(tmp_path, [shader])
    assert variant == Variant(shader, "#define A 1\n", "ps_5_0", path)
    Path(f"{path}.log").write_text("Z:\\shader(2,1-4): warning X1: a\nZ:\\shader(9,6): error X2: b\n")
    assert messages_of(variant) == ["part.hlsli:2: warning X1: a", "whole.hlsl:4: error X2: b"]


def test_includes_are_pasted_as_the_build_pastes_them(tmp_path):
    file, header = "renderer/passes/shading.hlsl", tmp_path / "shader.h"
    options = [f"-DROOT={ROOT}", f"-DSOURCE={ROOT / file}", f"-DHEADER={header}"]
    subprocess.run(["cmake", *options, "-P", ROOT / "cmake/Shaders.cmake"], check=True)
    assert bytes.fromhex("".join(re.findall(r"0x(..),", header.read_text()))).decode() == read_shader(ROOT, file).text
