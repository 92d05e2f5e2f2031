"""Joints, nodes, cameras that ride on them, and a world with +Z up."""

import json
import os
import runpy

import numpy as np
import offstage
import pytest
from rigs import ARM, QUAD, box, looking, moved
from samples import BOX, ROOT

Z_UP = {"world_up": "z", "size": 32, "outputs": "id", "id_mode": "per_node"}
Y_FROM_Z = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def places(frame):
    return {each.node_name: (frame.camera.world_from_camera @ each.camera_from_object)[:3, 3] for each in frame.ids}


def test_joints_turn_slide_and_mimic(client):
    with client.session(ARM, **Z_UP) as scene:
        at = places(
            scene.render(objects=[{"index": 0, "joints": {"waist": np.pi / 2, "elbow": np.pi / 2, "grip": 0.03}}])
        )
        assert places(scene.render())["hand"] == pytest.approx([0, 0, 0.9])
    assert at["hand"] == pytest.approx([0, 0.3, 0.6])
    assert at["left_finger"] == pytest.approx([-0.03, 0.34, 0.6])
    assert at["right_finger"] == pytest.approx([0.03, 0.34, 0.6])
    joints = client.inspect(ARM)["joints"]
    assert [joint["name"] for joint in joints] == ["waist", "shoulder", "elbow", "wrist", "grip"]
    assert (joints[0]["limits"], joints[4]) == ([], {"name": "grip", "slides": True, "limits": [0, 0.04]})


def test_a_node_keeps_the_parts_that_are_not_given(client):
    def hand(transform):
        return places(client.render([{"model": ARM, "nodes": [{"name": "forearm", "transform": transform}]}], **Z_UP))[
            "hand"
        ]

    assert hand({"euler": (0, 90, 0)}) == pytest.approx([0.3, 0, 0.6])
    assert hand({"translation": (1, 0, 0)}) == pytest.approx([1, 0, 0.5])
    assert hand({"scale": 2}) == pytest.approx([0, 0, 1.2])
    assert hand(moved(y=1)) == pytest.approx([0, 1, 0.5])


def test_the_command_takes_the_same(client, run, tmp_path):
    options = [
        "--joint",
        "elbow=1",
        "--node",
        "hand:scale=2:euler=0,0,30",
        "--camera-on",
        "turret",
        "--eye=2,0,1",
        "--target=0,0,0.5",
    ]
    run("render", ARM, "-o", "a.png", "--size=48x48", "--world-up=z", *options)
    posed = {
        "model": ARM,
        "joints": {"elbow": 1},
        "nodes": [{"name": "hand", "transform": {"scale": 2, "euler": (0, 0, 30)}}],
    }
    camera = {"parent": "turret", "eye": (2, 0, 1), "target": (0, 0, 0.5)}
    assert (tmp_path / "a.png").read_bytes() == client.render([posed], size=48, world_up="z", camera=camera).png


def test_a_camera_rides_on_a_node_or_an_object(client):
    scene = [{"shape": "plane", "size": 9}, {"model": ARM, "label": "arm", "transform": moved(1, 2)}]
    with client.session(scene, world_up="z", size=33, camera={"parent": "wrist_camera"}, outputs="depth") as session:
        frame = session.render(objects=[{"label": "arm", "joints": {"elbow": np.pi / 2, "wrist": np.pi / 2}}])
        assert frame.camera.world_from_camera[:3, 3] == pytest.approx([1.34, 2, 0.57])
        assert frame.depth[16, 16] == pytest.approx(0.57)
        behind = looking((0, -3, 1))
        frame = session.render(camera={"parent": {"label": "arm"}, "world_from_camera": behind, "axes": "opencv"})
        assert frame.camera.world_from_camera == pytest.approx(moved(1, 2) @ behind)
        frame = session.render(camera={"parent": {}, "world_from_camera": behind, "axes": "opencv"})
        assert frame.camera.world_from_camera == pytest.approx(behind)


def test_it_rides_through_a_sequence_too(client):
    camera = {"parent": {"index": 0}, "eye": (1, 2, 3), "target": (0, 0, 0)}
    first, second, _ = client.frames(BOX, size=32, camera=camera, turntable=3, outputs="depth")
    assert second.depth == pytest.approx(first.depth, abs=1e-3)
    assert np.abs(first.camera.world_from_camera - second.camera.world_from_camera).max() > 1


@pytest.mark.parametrize(
    ("change", "camera", "words"),
    [
        ({"joints": {"knee": 1}}, None, "knee.*elbow"),
        ({"joints": {"elbow": np.nan}}, None, "joints.elbow"),
        ({"joints": {"camera_mount": 1}}, None, "neither turns nor slides"),
        ({"nodes": [{"name": "foot"}]}, None, "foot.*hand"),
        ({}, {"parent": "foot"}, "foot"),
        ({}, {"parent": "hand", "orbit": (0, 0)}, "has a parent"),
    ],
)
def test_mistakes_are_named(client, change, camera, words):
    with pytest.raises(offstage.InvalidJobError, match=words):
        client.render(ARM, camera=camera, views=[{"objects": [{"index": 0, **change}]}])


def test_a_world_with_z_up_is_the_same_world_in_other_axes(client):
    def render(up, turned):
        objects = [
            {"model": ROOT / "examples/gallery/sprout.glb", "transform": {"translation": turned((0.1, 0.2, 0.05))}},
            {"shape": "cylinder", "size": np.abs(turned((0.1, 0.2, 0.3))), "transform": {"euler": turned((0, 0, 30))}},
            {"mesh": {**QUAD, "positions": [turned(np.multiply(p, 0.5)) for p in QUAD["positions"]]}},
        ]
        lights = [{"type": "spot", "position": turned((1, -1, 2)), "target": turned((0, 0.1, 0)), "intensity": 9}]
        options = {
            "lights": lights,
            "environment": {"ground_shadow": 1},
            "outputs": ["color", "normal", "position", "id"],
        }
        return client.render(objects, world_up=up, size=64, **options)

    z, y = render("z", lambda v: v), render("y", lambda v: Y_FROM_Z @ v)
    assert np.abs(z.color.astype(int) - y.color).mean() < 0.05
    for kind in ("normal", "position"):
        assert np.median(np.abs(z.array(kind) @ Y_FROM_Z.T - y.array(kind))[z.id > 0]) < 1e-5
    assert Y_FROM_Z @ z.camera.world_from_camera[:3] == pytest.approx(y.camera.world_from_camera[:3])
    assert Y_FROM_Z @ z.camera.target == pytest.approx(y.camera.target)
    assert z.camera.world_from_camera[1, 3] < 0 < z.camera.world_from_camera[2, 3]


def test_what_is_reported_with_z_up(client, run):
    pose = looking((1, 2, 3))
    frame = client.render(
        [{"shape": "box", "transform": moved(0.1, 0.2, 0.3)}],
        camera={"world_from_camera": pose, "axes": "opencv"},
        **Z_UP,
    )
    assert pose @ frame.ids[0].camera_from_object == pytest.approx(moved(0.1, 0.2, 0.3))
    assert json.loads(run("info", "--json", "--world-up=z", ARM).stdout)["bounds"]["max"][2] == pytest.approx(1.02)
    tall = client.render(
        [{"shape": "box", "size": (1, 1, 3)}],
        camera={"eye": (0, -9, 0), "target": (0, 0, 0), "ortho_height": 4},
        **Z_UP,
    )
    assert box(tall.id) == (12, 4, 8, 24)


def test_the_mujoco_examples_depth_is_the_simulators(client):
    os.environ.update(MUJOCO_GL="egl", LIBGL_ALWAYS_SOFTWARE="1")
    example = runpy.run_path(ROOT / "client/python/examples/mujoco_camera.py")
    model, depths = example["build"](), []
    model.vis.quality.offsamples, model.vis.quality.numslices = 0, 96
    with example["mujoco"].Renderer(model, example["HEIGHT"], example["WIDTH"]) as renderer:
        renderer.enable_depth_rendering()
        for data, frame in example["simulate"](client, model, 5):
            renderer.update_scene(data, "side")
            theirs = renderer.render()
            theirs[theirs > 10] = 0
            assert np.mean(np.abs(frame.depth - theirs) < 0.001) > 0.998
            depths.append(frame.depth)
    assert np.mean(np.abs(depths[0] - depths[-1]) > 0.01) > 0.02


def test_a_view_that_mounts_the_camera_drops_its_place_in_the_world(client):
    parent, options = {"parent": {"node": "wrist_camera"}, "fov": 120}, {"size": 16, "outputs": "depth"}
    with client.session(ARM, camera={"eye": (1, 1, 1), "target": (0, 0.3, 0)}, **options) as session:
        pose = session.render(camera=parent).camera.world_from_camera
    assert np.allclose(pose, client.render(ARM, camera=parent, **options).camera.world_from_camera)
