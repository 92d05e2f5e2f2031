"""MP4, WebM and GIF, from the command and from Python."""

import json
import os

import numpy as np
import offstage
import pytest
from goods import SOFA, probe, video_frames
from samples import write

ORANGE, SKY = (240, 120, 20), (20, 140, 220)
JOB = {
    "objects": [{"shape": "box", "material": {"base_color": [0.8714, 0.1878, 0.007], "unlit": True}}],
    "camera": {"width": 65, "height": 49},
    "turntable": 6,
    "frame_rate": 10,
}


@pytest.fixture(params=["command", "python"])
def make(request, client, run, tmp_path):
    def make(name, background=None):
        job = write(tmp_path / "job.json", json.dumps({**JOB, "look": {"background": background}}))
        if request.param == "command":
            run("render", job, "-o", name)
        else:
            offstage.save_video(client.frames(job), tmp_path / name, 10, transparent=background == "transparent")
        return tmp_path / name

    return make


@pytest.mark.parametrize(("format", "codec", "size"), [("mp4", "h264", (66, 50)), ("webm", "vp9", (65, 49))])
def test_tags_and_colours_at_an_odd_size(make, format, codec, size):
    video = make(f"a:spin é%d.{format}", "#{:02x}{:02x}{:02x}".format(*SKY))
    stream = probe(video)
    assert (stream["codec_name"], stream["pix_fmt"], stream["width"], stream["height"]) == (codec, "yuv420p", *size)
    tags = [stream[f"color_{name}"] for name in ("space", "primaries", "transfer", "range")]
    assert tags == ["bt709", "bt709", "iec61966-2-1", "tv"]
    assert (stream["nb_read_frames"], stream["r_frame_rate"]) == ("6", "10/1")
    first = video_frames(video)[0, ..., :3]
    assert np.abs(first[24, 32] - ORANGE).max() <= 4
    assert np.abs(first[[0, -1], [0, -1]] - SKY).max() <= 4


def test_an_mp4_can_start_before_it_has_arrived(make):
    data = make("a.MP4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("format", ["mp4", "webm", "gif"])
def test_the_background_is_white_by_default(make, format):
    frames = video_frames(make(f"a.{format}"))
    assert len(frames) == 6
    assert frames[:, 0, 0].min() >= 252
    assert np.abs(frames[:, 24, 32, :3] - ORANGE).max() <= 6


@pytest.mark.parametrize(("format", "decoder"), [("webm", ["-c:v", "libvpx-vp9"]), ("gif", [])])
def test_or_transparent_when_asked(make, format, decoder):
    alpha = video_frames(make(f"a.{format}", "transparent"), *decoder)[..., 3]
    assert alpha[:, 0, 0].max() <= 2 and alpha[:, 24, 32].min() >= 253


def test_one_for_each_variant(run, tmp_path):
    run("render", SOFA, "-o", "{variant}.mp4", "--all-variants", "--turntable=3", "--size=32x32")
    assert {path.stem: len(video_frames(path)) for path in tmp_path.glob("*.mp4")} == {"linen": 3, "moss": 3, "navy": 3}


def test_a_failure_leaves_the_old_file_and_nothing_else(client, run, tmp_path, monkeypatch):
    write(tmp_path / "bin/ffmpeg", "#!/bin/sh\necho no such encoder >&2\nexit 1\n").chmod(0o755)
    old = write(tmp_path / "out/a.mp4", "old")
    for folder, words in (("bin", "no such encoder"), ("empty", "install the package ffmpeg")):
        monkeypatch.setenv("PATH", str(tmp_path / folder))
        assert words in run("render", SOFA, "-o", old, "--turntable=3", "--size=32x32", status=1).stderr
        with pytest.raises(offstage.FileAccessError, match=words):
            offstage.save_video(client.frames(SOFA, size=32, turntable=3), old)
    assert old.read_text() == "old"
    assert set(os.listdir(old.parent)) <= {"a.mp4", ".offstage-journal"}


def test_a_fast_gif_keeps_its_length_and_says_what_it_lost(run, tmp_path):
    assert "left out" in run("render", SOFA, "-o", "a.gif", "--turntable=12", "--fps=60", "--size=16x16").stderr
    assert probe(tmp_path / "a.gif")["nb_read_frames"] == "10"
