"""The command's files: resuming, what an earlier sequence left, animations, and being stopped."""

import json
import os
import resource
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from samples import BOX, SQUARE_OBJ, eventually, png, write, write_gltf
from servers import PROGRAM

SMALL = ["--size=8x8", "--ambient-occlusion=off"]


@pytest.fixture
def drawn(run, tmp_path):
    """The frames that a command renders, of a turntable of four unless it says otherwise."""
    write_gltf(tmp_path / "in/a.gltf", "t.png")
    write(tmp_path / "in/t.png", png("red"))

    def drawn(*arguments, model="in/a.gltf"):
        ran = run("render", model, "-o", "out/t.png", "--turntable=4", "--json", *SMALL, *arguments)
        return [json.loads(line)["index"] for line in ran.stdout.splitlines()]

    return drawn


def test_resume_keeps_only_frames_of_the_same_job(drawn, tmp_path):
    assert drawn("--frames=1") == [1]
    assert drawn("--resume") == [0, 2, 3]
    shutil.copytree(tmp_path / "in", tmp_path / "moved")
    assert drawn("--resume", model="moved/a.gltf") == []
    write(tmp_path / "in/t.png", png("lime"))
    assert drawn("--resume", "--frames=0-1") == [0, 1]
    assert drawn("--resume") == [2, 3]
    assert drawn("--resume", "--exposure=1") == [0, 1, 2, 3]
    assert drawn("--resume") == [0, 1, 2, 3]
    (tmp_path / "out").rename(tmp_path / "elsewhere")
    assert drawn("--resume", "-o", "elsewhere/t.png") == []


def test_resume_trusts_no_file_without_a_record_of_its_content(drawn, run, tmp_path):
    drawn("--meta")
    shutil.copy(tmp_path / "out/t-000001.png", tmp_path / "out/t-000000.png")
    (tmp_path / "out/t-000002.meta.json").unlink()
    journal = tmp_path / "out/.offstage-journal"
    journal.write_bytes(b"\0\xff[1]\n" + journal.read_bytes()[:-9])  # As a kill might leave it.
    assert drawn("--resume", "--meta") == [0, 2, 3]
    assert drawn("--resume", "--meta") == []
    journal.unlink()
    ran = run("render", "in/a.gltf", "-o", "out/t.png", "--turntable=4", "--meta", "--resume", *SMALL)
    assert "Did not keep 4 frames" in ran.stderr


def test_commands_that_share_a_sequence_share_its_journal_which_stays_small(drawn, tmp_path):
    with ThreadPoolExecutor() as pool:
        parts = pool.map(lambda frames: drawn("--turntable=60", f"--frames={frames}"), ["0-19", "20-39", "40-"])
        assert [index for part in parts for index in part] == list(range(60))
    assert drawn("--turntable=60", "--resume") == []
    for _ in range(6):
        drawn("-o", "again/t.png")
        assert len((tmp_path / "again/.offstage-journal").read_text().split()) <= 3 * 4


def test_an_animation_of_some_frames_is_not_the_whole_one(drawn):
    assert drawn("-o", "a.webp", "--frames=0-1") == [0, 1]
    assert drawn("-o", "a.webp", "--resume") == [0, 1, 2, 3]
    assert drawn("-o", "a.webp", "--resume") == []


def test_a_lone_picture_gets_no_journal(run, tmp_path):
    run("render", write(tmp_path / "a.obj", SQUARE_OBJ), "-o", "out/a.png", *SMALL)
    assert os.listdir(tmp_path / "out") == ["a.png"]


@pytest.mark.parametrize(
    ("pattern", "longer", "shorter", "left"),
    [
        ("t.png", {"turntable": 5}, {"turntable": 2}, "t-000002.png to t-000004.png"),
        ("o/{frame}/t.png", {"turntable": 3}, {"turntable": 2}, "o/000002/t.png"),
        ("t.png", {"turntable": 9, "frames": [{"first": 7}]}, {"turntable": 2}, "t-000007.png to t-000008.png"),
        ("{view}.png", {"views": [{}] * 3}, {"views": [{}] * 2}, "000002.png"),
        (
            "{view}/t.png",
            {"views": [{"name": "a"}, {"name": "b"}], "turntable": 3},
            {"views": [{"name": "a"}, {"name": "b"}], "turntable": 2},
            "a/t-000002.png, b/t-000004.png to b/t-000005.png",
        ),
    ],
)
def test_a_shorter_sequence_names_what_a_longer_one_left(run, tmp_path, pattern, longer, shorter, left):
    def warnings(job):
        write(tmp_path / "job.json", json.dumps({"objects": BOX, **job}))
        return run("render", "job.json", "-o", pattern, "-q", *SMALL).stderr

    assert warnings(longer) == warnings(longer) == ""
    before = set(tmp_path.rglob("*.png"))
    assert warnings(shorter).endswith(f"are left as they are: {left}\n")
    assert before <= set(tmp_path.rglob("*.png"))


@pytest.mark.parametrize(
    ("rate", "frames", "durations"), [(90, 3, [11, 11, 11]), (100, 7, [20, 20, 30]), (240, 6, [13, 12])]
)
def test_a_fast_animation_keeps_its_speed_in_browsers(run, tmp_path, rate, frames, durations):
    write(tmp_path / "a.obj", SQUARE_OBJ)
    ran = run("render", "a.obj", "-o", "a.webp", f"--turntable={frames}", f"--fps={rate}", *SMALL)
    assert ("holds one frame in" in ran.stderr) == (len(durations) < frames)
    found = []
    with Image.open(tmp_path / "a.webp") as animation:
        for index in range(animation.n_frames):
            animation.seek(index)
            animation.load()
            found.append(animation.info["duration"])
    assert found == durations


def test_a_limit_on_file_size_is_an_error_that_leaves_nothing(run, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    write(tmp_path / "a.obj", SQUARE_OBJ)
    ran = run("render", "a.obj", "-o", "out/a.npy", "--size=64x64", status=1, preexec_fn=limit)
    assert 'cannot write "out/a.npy": File too large' in ran.stderr
    assert os.listdir(tmp_path / "out") == []


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_during_a_write_leaves_no_temporary_file(client, tmp_path, number):
    write(tmp_path / "a.obj", SQUARE_OBJ)
    server = ["--server", client.address, "--token-file", write(tmp_path / "token", client.token)]
    words = ["render", "a.obj", "-o", "a.npy", "--size=512x512", "--outputs=normal", "--turntable=500", *server]
    with subprocess.Popen([Path(PROGRAM).with_name("offstage"), *words], cwd=tmp_path) as process:
        eventually(lambda: any(any(tmp_path.glob(".*.tmp")) for _ in range(1000)))
        process.send_signal(number)
    assert process.returncode == -number
    assert not list(tmp_path.glob(".*.tmp"))
