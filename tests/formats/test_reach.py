"""Formats in folders, ZIPs and robots, and a server that lacks a decoder."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import offstage
import pytest
from samples import ADAPTER, BOX, SQUARE, SQUARE_OBJ, write
from views import boxes, front

CUBE = '#usda 1.0\ndef Cube "cube" {\ndouble size = 100\n}'
ROBOT = '<robot><link name="base"><visual><geometry><mesh filename="{}"/></geometry></visual></link></robot>'


def test_a_folder_of_formats_goes_on_past_one_that_fails(run, tmp_path, write_step):
    write(tmp_path / "in/a.usda", CUBE)
    write(tmp_path / "in/b.off", "OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2")
    write(tmp_path / "in/c.fbx", "Kaydara FBX Binary")
    with zipfile.ZipFile(tmp_path / "in/d.zip", "w") as archive:
        archive.write(write_step(), "cad/part.step")
    ran = run("render", "in", "-o", "out/", "--size=16x16", status=1)
    assert [json.loads(line)["ok"] for line in ran.stdout.splitlines()] == [True, True, False, True]
    assert sorted(file.name for file in (tmp_path / "out").glob("*.png")) == ["a.png", "b.png", "d.png"]


def test_one_model_in_two_formats_gets_two_pictures(run, tmp_path):
    write(tmp_path / "in/chair.usda", CUBE)
    write(tmp_path / "in/chair.obj", SQUARE_OBJ)
    write(tmp_path / "in/stool.obj", SQUARE_OBJ)
    run("render", "in", "-o", "out/", "--size=16x16")
    assert sorted(file.name for file in (tmp_path / "out").glob("*.png")) == [
        "chair.png",
        "chair.usda.png",
        "stool.png",
    ]


def test_a_robot_finds_its_package_where_it_may_read(client, run, tmp_path):
    write(tmp_path / "crane/meshes/base.usda", CUBE)
    robot = write(tmp_path / "crane/urdf/a.urdf", ROBOT.format("package://crane/meshes/base.usda"))
    assert "--allow-read" in run("render", robot, "-o", "a.png", status=1).stderr
    run("render", robot, "-o", "a.png", "--size=16x16", "--allow-read", tmp_path)
    with offstage.Client(client.address, token=client.token, allow_read=[tmp_path]) as reader:
        assert boxes(front(reader, robot)) == [("base", SQUARE)]


def test_a_server_without_the_decoder_says_how_to_add_it(tmp_path):
    built = Path(os.environ["OFFSTAGE_SERVER_PROGRAM"])
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").symlink_to(built.parent.parent / "lib")
    (tmp_path / "bin/offstage-decoder").symlink_to(built.with_name("offstage-decoder"))
    with offstage.Client.local(adapter=ADAPTER, program=shutil.copy(built, tmp_path / "bin")) as client:
        with pytest.raises(offstage.UnsupportedExtensionError, match="tools/add-decoder usd"):
            client.render(write(tmp_path / "a.usda", CUBE))
        assert client.render(BOX, size=8).color[4, 4, 3] == 255
