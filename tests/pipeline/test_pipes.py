"""Standard input and standard output."""

import json
import subprocess
from pathlib import Path

import pytest
from goods import SOFA, STOOL, TABLE, video_frames
from samples import ADAPTER, write
from servers import PROGRAM


def pipe(data, name, *arguments, status=0):
    words = [Path(PROGRAM).with_name("offstage"), name, "-", f"--adapter={ADAPTER}", *arguments]
    ran = subprocess.run(words, input=data, capture_output=True, timeout=120)
    assert ran.returncode == status, ran.stderr
    return ran.stdout if status == 0 else ran.stdout + ran.stderr


@pytest.mark.parametrize("model", [SOFA, STOOL, TABLE])
def test_a_model_goes_in_and_only_its_picture_comes_out(client, model):
    assert pipe(model.read_bytes(), "render", "-o", "-", "--size=32x32") == client.render(model, size=32).png


def test_other_formats_and_commands(tmp_path):
    model = SOFA.read_bytes()
    assert pipe(model, "render", "-o", "-", "--size=8x8", "--format=jpg").startswith(b"\xff\xd8")
    video = pipe(model, "render", "-o", "-", "--size=16x16", "--format=mp4", "--turntable=3")
    assert len(video_frames(write(tmp_path / "a.mp4", video))) == 3
    assert json.loads(pipe(model, "info", "--json"))["variants"] == ["linen", "moss", "navy"]


def test_what_a_pipe_cannot_carry_is_refused():
    assert b"empty" in pipe(b"", "render", "-o", "-", status=1)
    assert b"standard output" in pipe(SOFA.read_bytes(), "render", "-o", "-", "--turntable=3", status=2)
    assert b"--json" in pipe(SOFA.read_bytes(), "render", "-o", "-", "--json", status=2)
