"""offstage info MODEL, and inspect()."""

import json

import offstage
import pytest
from goods import SOFA, UPLOADS, write_block, write_pair
from samples import ROOT, write


def lines(ran):
    return [json.loads(line) for line in ran.stdout.splitlines()]


def test_it_counts_and_measures_without_drawing(client, tmp_path):
    drawn = client.info().counters.drawn_frames
    info = client.inspect(write_pair(tmp_path / "a.gltf"))
    assert info["bounds"] == {"min": [-1.5, -0.5, 0], "max": [1.5, 0.5, 0]}
    assert (info["triangles"], info["vertices"]) == (4, 8)
    assert [(node["name"], node["triangles"]) for node in info["nodes"]] == [("n0", 2), ("n1", 2)]
    assert [(m["name"], m["textures"]) for m in info["materials"]] == [("Cloth é", [0]), ("Trim", [])]
    assert info["textures"] == [{"name": "blue.png", "width": 2, "height": 2}]
    assert [info[name] for name in ("animations", "variants", "cameras", "lights", "warnings")] == [[]] * 5
    assert client.info().counters.drawn_frames == drawn


def test_it_lists_animations_variants_cameras_and_lights(client, tmp_path):
    assert client.inspect(SOFA)["variants"] == ["linen", "moss", "navy"]
    assert "bloom" in [each["name"] for each in client.inspect(ROOT / "examples/gallery/sprout.glb")["animations"]]
    assert [each["type"] for each in client.inspect(ROOT / "examples/gallery/lights.glb")["lights"]] == [
        "POINT",
        "SPOT",
    ]

    def add_camera(document):
        document["cameras"] = [{"name": "hero", "type": "perspective", "perspective": {"yfov": 0.5, "znear": 1}}]
        document["nodes"][0]["camera"] = 0

    [camera] = client.inspect(write_pair(tmp_path / "a.gltf", add_camera))["cameras"]
    assert camera == {"name": "hero", "fov": pytest.approx(28.648, abs=1e-3)}


def test_the_command_says_what_python_does_and_carries_on_past_a_bad_file(client, run):
    broken, *whole = lines(run("info", "--json", UPLOADS, status=1))
    assert (broken["ok"], broken["reason"]) == (False, "INVALID_ASSET")
    assert len(whole) == 3
    for line in whole:
        info = client.inspect(line["model"])
        assert line["ok"] and line.keys() - {"ok"} == info.keys()
        assert all(line[name] == info[name] for name in ("bounds", "triangles", "nodes", "variants"))
    with pytest.raises(offstage.InvalidAssetError):
        client.inspect(broken["model"])


def test_bounds_are_in_metres_with_y_up(run, tmp_path):
    write_block(tmp_path / "a.obj", (100, 200, 300))
    [line] = lines(run("info", "--json", "a.obj", "--units=mm", "--up=z"))
    assert line["bounds"]["min"] == pytest.approx([0, 0, -0.2])
    assert line["bounds"]["max"] == pytest.approx([0.1, 0.3, 0])


def test_warnings_are_listed_and_names_stay_text(run, tmp_path):
    write(tmp_path / "a.obj", "o \x1b[2Jx\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2\n")
    assert lines(run("info", "--json", "a.obj"))[0]["warnings"]
    assert "\x1b" not in run("info", "a.obj").stdout


def test_lists_beyond_one_message_arrive_whole(client, run, tmp_path):
    names = [f"{i:0200}" for i in range(30_000)]

    def add_nodes(document):
        document["nodes"] += [{"name": name} for name in names]
        document["scenes"] = [{"nodes": list(range(len(names) + 2))}]

    model = write_pair(tmp_path / "a.gltf", add_nodes)
    for info in (client.inspect(model), *lines(run("info", "--json", model))):
        assert [node["name"] for node in info["nodes"][2:]] == names


def test_a_folder_with_no_models_does_not_stop_the_others(run, tmp_path):
    (tmp_path / "empty").mkdir()
    for command in (["info", "--json"], ["render", "-o", "out/", "--size=8x8"]):
        assert [line["ok"] for line in lines(run(*command, "empty", SOFA, status=1))] == [False, True]
