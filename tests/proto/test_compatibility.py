"""tools/check-proto, on the project's proto files and on changed copies of them."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

BREAKS = {
    "field removed": ("service", "bool more_views = 4;", "", "more_views"),
    "field reserved": ("service", "bool more_views = 4;", "reserved 4;", "more_views"),
    "field renumbered": ("service", "bool more_views = 4;", "bool more_views = 900;", "more_views"),
    "field renamed": ("service", "bool more_views = 4;", "bool further_views = 4;", "further_views"),
    "JSON name changed": ("service", "more_views = 4;", 'more_views = 4 [json_name = "more"];', "json_name"),
    "type narrowed": ("service", "uint64 size = 2;", "uint32 size = 2;", "uint32"),
    "made repeated": ("service", "uint32 frames_per_view", "repeated uint32 frames_per_view", "frames_per_view"),
    "presence lost": ("service", "optional uint32 frame_count", "uint32 frame_count", "frame_count"),
    "moved into a oneof": ("service", "bool more_views = 4;", "oneof more { bool more_views = 4; }", "oneof"),
    "message renamed": ("service", "MissingFiles", "AbsentFiles", "MissingFiles"),
    "enum value renamed": ("job", "AGX = 3;", "FILMIC = 3;", "AGX"),
    "enum value renumbered": ("job", "AGX = 3;", "AGX = 900;", "Tonemap"),
    "call renamed": ("service", "rpc GetInfo", "rpc Describe", "GetInfo"),
    "call no longer streams": ("service", "(stream RenderRequest)", "(RenderRequest)", "RenderStream"),
    "package renamed": ("error", "package offstage.v1;", "package offstage.v2;", "package"),
}


def check(*arguments):
    return subprocess.run([ROOT / "tools/check-proto", *arguments], capture_output=True, text=True)


def change(folder, name, old, new):
    file = folder / f"offstage/v1/{name}.proto"
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ROOT / "proto", tmp_path / "proto")


def test_the_proto_is_compatible_with_the_last_release():
    result = check()
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(("name", "old", "new", "named"), BREAKS.values(), ids=BREAKS)
def test_a_break_is_caught(copy, name, old, new, named):
    change(copy, name, old, new)
    result = check(copy)
    assert result.returncode == 1
    assert named in result.stdout


def test_additions_pass_and_are_held_once_recorded(copy):
    change(copy, "service", "bool more_views = 4;", "bool more_views = 4; bool added = 900;")
    change(copy, "service", "rpc GetInfo", "rpc Added(InfoRequest) returns (ServerInfo); rpc GetInfo")
    change(copy, "job", "AGX = 3;", "AGX = 3; ADDED = 900;")
    assert check("--record", copy).returncode == 0
    release = (copy / "released.binpb").read_bytes()

    change(copy, "service", "bool added = 900;", "")
    result = check("--record", copy)
    assert result.returncode == 1
    assert "added" in result.stdout
    assert (copy / "released.binpb").read_bytes() == release
