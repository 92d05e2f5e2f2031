"""Small views in one submission, batches of arrays, and shared memory."""

import io
import os
from pathlib import Path

import grpc
import numpy as np
import offstage
import pytest
from PIL import Image
from rigs import ARM, QUAD, looking, moved
from samples import BOX, ROOT, eventually
from servers import Relay, Server, command

KINDS = ["color", "depth", "normal", "id"]
SCENE = [
    {"model": ARM, "label": "arm"},
    {"shape": "sphere", "size": 0.2, "label": "ball"},
    {"shape": "box", "size": 0.2, "label": "box"},
    {"shape": "plane", "size": 3},
]


def random_views(count):
    rng = np.random.default_rng(1)
    cameras = np.array([looking((*rng.uniform(1, 2, 2), 1)) for _ in range(count)])
    transforms = np.array([[moved(*rng.uniform(-0.5, 0.5, 2), 0.1) for _ in range(2)] for _ in range(count)])
    return cameras, transforms, rng.uniform(0, 1, (count, 5)) * (3, 1, 1, 1, 0.04)


def view_of(camera, transforms, joints):
    named = dict(zip(["waist", "shoulder", "elbow", "wrist", "grip"], joints, strict=True))
    objects = [{"index": i + 1, "transform": transform} for i, transform in enumerate(transforms)]
    return {
        "camera": {"world_from_camera": camera, "axes": "opencv"},
        "objects": [*objects, {"index": 0, "joints": named}],
    }


def test_views_go_together_with_the_pixels_that_they_have_alone(client):
    """They differ in size, passes and queues."""
    objects = [*SCENE, {"model": ROOT / "examples/gallery/sprout.glb"}, {"mesh": QUAD, "transform": moved(z=0.01)}]
    changes = [
        {},
        {"time": 0.5, "look": {"ambient_occlusion": False}},
        {"lights": [{"direction": (1, 0, -2)}], "look": {"bloom": 0.1}},
        {"environment": {"skybox": True}, "look": {"msaa": 1}},
    ]
    views = [{**view_of(*arrays), **changes[i % 4]} for i, arrays in enumerate(zip(*random_views(24), strict=True))]
    for i, view in enumerate(views):
        view["camera"] |= {"width": 24 + i % 3, "height": 20}
    with client.session(objects, world_up="z", outputs=KINDS) as session:
        alone = [session.render(view) for view in views]
    assert {frame.statistics.together for frame in alone} == {1}
    for given in (views, iter(views)):
        frames = list(client.frames(objects, world_up="z", outputs=KINDS, views=given))
        assert [frame.files for frame in frames] == [frame.files for frame in alone]
        assert [frame.statistics.triangles for frame in frames] == [frame.statistics.triangles for frame in alone]
        assert max(frame.statistics.together for frame in frames) > 1


def test_frames_before_a_mistake_in_a_group_still_come(client):
    views = [{"camera": {"eye": (0, 0, 99 if i == 21 else 3)}} for i in range(40)]
    indices = []
    with pytest.raises(offstage.InvalidJobError, match="depth_scale"):
        for frame in client.frames(BOX, size=8, camera={"ortho_height": 2}, outputs="depth.png", views=views):
            indices.append(frame.index)
    assert indices == list(range(21))


@pytest.mark.parametrize("size", [16, 100])
def test_a_batch_is_its_views_stacked(client, size):
    cameras, transforms, joints = random_views(20)
    with client.session(SCENE, world_up="z", size=size, outputs=KINDS) as session:
        batch = session.render_batch(cameras, transforms, joints, objects=["ball", 2])
        frames = [session.render(view_of(*arrays)) for arrays in zip(cameras, transforms, joints, strict=True)]
    assert [frame.index for frame in frames] == list(range(20))
    for kind in KINDS:
        assert np.array_equal(batch[kind], [frame.array(kind) for frame in frames])
    assert (batch.color.dtype, batch.depth.shape) == (np.uint8, (20, size, size))
    assert len({picture.tobytes() for picture in batch.color}) == 20


def test_joints_by_name_with_a_camera_on_the_wrist(client):
    with client.session(SCENE, world_up="z", size=17, outputs="depth") as session:
        joints = {"elbow": [np.pi / 2, np.pi], "wrist": [np.pi / 2, 0], "shoulder": [0, 0]}
        depth = session.render_batch(joints=joints, view={"camera": {"parent": "wrist_camera"}}).depth
        assert depth[0, 8, 8] == pytest.approx(0.57) and depth[1, 8, 8] < 0.3
        assert session.render_batch(random_views(1)[0]).depth.shape == (1, 17, 17)


def test_a_batchs_mistakes_are_named_and_the_session_goes_on(client):
    cameras, transforms, joints = random_views(9)
    bad = cameras.copy()
    bad[7, 0, 0] = np.nan
    with client.session(SCENE, world_up="z", size=8) as session:
        for arrays, words in [
            ((), "none"),
            ((cameras[0],), "shape"),
            ((cameras[:0],), "at least 1"),
            ((cameras, None, joints[:3]), "cameras has 9, joints has 3"),
            ((cameras, transforms), "each of 4 objects"),
            ((cameras, None, joints[:, :2]), "each of 5 joints"),
            ((bad,), r"batch\[7\]"),
        ]:
            with pytest.raises(offstage.InvalidJobError, match=words):
                session.render_batch(*arrays)
        assert session.render_batch(cameras).color.shape == (9, 8, 8, 4)


@pytest.fixture(scope="module")
def server():
    with Server("--checked") as server:
        yield server


def test_a_batch_survives_a_cut(client, server):
    cameras = random_views(12)[0]
    with client.session(SCENE, world_up="z", size=16, outputs="depth") as session:
        expected = session.render_batch(cameras).depth
    with Relay([server], [("down", 6000)]) as relay, offstage.Client(relay.address) as far:
        with far.session(SCENE, world_up="z", size=16, outputs="depth") as session:
            assert np.array_equal(session.render_batch(cameras).depth, expected)
        assert relay.connections == 2


def test_another_job_gets_its_turns(server):
    with (
        offstage.Client(server.address) as one,
        offstage.Client(server.address) as other,
        one.frames(BOX, size=16, turntable=10**6, outputs="id") as endless,
    ):
        eventually(lambda: next(endless).statistics.together > 1)
        assert other.render(BOX, size=16, outputs="id").id.any()


def mappings(pid):
    return Path(f"/proc/{pid}/maps").read_text().count("offstage-frames")


def test_pixels_come_through_memory_which_goes_with_the_call(server):
    job = {"size": 512, "turntable": 12, "outputs": ["normal", "id"]}
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        sent = list(offstage.Client(channel).frames(BOX, **job))
    before = mappings(os.getpid())
    # The relay would cut a connection that carried even one frame's pixels.
    with Relay([server], [("down", 512 * 512)]) as relay, offstage.Client(relay.address, retries=0) as client:
        stream = client.frames(BOX, **job)
        frames = [next(stream)]
        assert (mappings(server.process.pid), mappings(os.getpid())) == (1, before + 1)
        frames += stream
    assert [frame.files for frame in frames] == [frame.files for frame in sent]
    assert frames[0].normal.flags.writeable and mappings(os.getpid()) == before
    eventually(lambda: mappings(server.process.pid) == 0)


def test_the_files_of_several_frames_come_through_memory_too(server, client):
    noise = io.BytesIO()
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (160, 160, 3), np.uint8)).save(noise, "png")
    job = {"size": 160, "look": {"background_image": "noise"}, "assets": {"noise": noise.getvalue()}}
    alone = client.render(BOX, **job).png
    with Relay([server], [("down", len(alone))]) as relay, offstage.Client(relay.address, retries=0) as near:
        frames = list(near.frames(BOX, views=[{}] * 3, **job))
    assert [(type(frame.files[0]), frame.png) for frame in frames] == [(bytes, alone)] * 3


def test_the_command_gets_them_so_too(server, client, tmp_path):
    with Relay([server], [("down", 512 * 512)]) as relay:
        ran = command(
            "render", ARM, "-o", tmp_path / "a.npy", "--size=512x512", "--server", relay.address, "--retries=0"
        )
    assert ran.returncode == 0, ran.stderr
    assert np.array_equal(np.load(tmp_path / "a.npy"), client.render(ARM, size=512).color)


def test_a_reader_that_falls_behind_loses_nothing(client):
    job = {"size": 128, "turntable": 200, "outputs": "depth"}
    expected = [frame.files for frame in client.frames(BOX, **job)]
    sent = client.info().counters.frames
    stream = client.frames(BOX, **job)
    eventually(lambda: client.info().counters.frames > sent + 6)
    assert [frame.files for frame in stream] == expected
