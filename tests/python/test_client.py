"""Jobs, frames, streams and errors."""

import gc
import io
import itertools
import json
import os
import pickle
import signal
import socket

import grpc
import numpy as np
import offstage
import pytest
from PIL import Image
from samples import ADAPTER, BOX, FRONT, SQUARE, SQUARE_OBJ, eventually, middle, write

ORANGE = [{"shape": "box", "id": 300, "label": "crate", "material": {"unlit": True, "base_color": (1, 0.2158605, 0)}}]
INSIDE = np.zeros((64, 64), bool)
INSIDE[24:40, 24:40] = True


def idle(client):
    return client.info().counters.active_jobs == 0


@pytest.mark.parametrize("format", ["npy", "png"])
def test_outputs_are_arrays_whatever_their_format(client, format):
    outputs = [f"{kind}.{format}" for kind in ("color", "depth", "normal", "id")] + ["linear_color"]
    frame = client.render(ORANGE, camera=FRONT, look={"tonemap": "none"}, outputs=outputs)
    arrays = [frame.color, frame.linear_color, frame.depth, frame.normal, frame.id]
    assert [array.dtype.name for array in arrays] == ["uint8", "float32", "float32", "float32", "uint32"]
    assert all(array.flags.writeable for array in arrays)
    np.testing.assert_allclose(frame.color[INSIDE], [(255, 128, 0, 255)] * 256, atol=1)
    np.testing.assert_allclose(frame.linear_color[..., 1], 0.2158605 * INSIDE, atol=1e-3)
    np.testing.assert_allclose(frame.depth, 4.5 * INSIDE, atol=1e-5)
    np.testing.assert_allclose(frame.normal, INSIDE[..., None] * (0, 0, 1), atol=0.005)
    np.testing.assert_array_equal(frame.id, 300 * INSIDE)
    assert frame.array("DEPTH") is frame.depth
    [entry] = frame.ids
    assert (entry.id, entry.label, entry.pixels, entry.box, entry.node) == (300, "crate", 256, SQUARE, None)


def test_cameras_and_poses_go_in_and_come_out_as_matrices(client):
    intrinsics = np.array([[500, 0, 319.5], [0, 500, 249.5], [0, 0, 1]])
    world_from_camera = np.array([[1, 0, 0, 2], [0, -1, 0, 0], [0, 0, -1, 1], [0, 0, 0, 1]], np.float32)
    world_from_object = np.eye(4)
    world_from_object[0, 3] = 2
    frame = client.render(
        [{"shape": "box", "size": np.array([0.2, 0.2, 1e-6]), "transform": world_from_object}],
        size=(np.int64(640), 480),
        camera={"intrinsics": intrinsics, "world_from_camera": world_from_camera, "axes": "opencv"},
        outputs=["id"],
    )
    assert frame.ids[0].box == (270, 200, 100, 100)
    assert frame.camera.axes == "opencv"
    np.testing.assert_array_equal(frame.camera.intrinsics, intrinsics)
    np.testing.assert_array_equal(frame.camera.world_from_camera, world_from_camera)
    np.testing.assert_allclose(frame.ids[0].camera_from_object, frame.camera.camera_from_world @ world_from_object)


def test_a_placement_replaces_the_jobs_own(client):
    expected = client.render(BOX, size=16, camera={"orbit": (30, 60)}).color
    job = {"objects": BOX, "camera": {"eye": (0, 0, 5)}}
    assert np.array_equal(client.render(job, size=16, camera={"orbit": (30, 60)}).color, expected)
    assert not np.array_equal(client.render(job, size=16, camera={"fov": 30}).color, expected)


def test_a_job_file_written_on_windows_finds_its_model(client, tmp_path):
    write(tmp_path / "models" / "a.obj", SQUARE_OBJ)
    job = write(tmp_path / "job.json", json.dumps({"objects": [{"model": "models\\a.obj"}]}))
    assert middle(client, job)[3] == 255


def test_linear_colour_saves_as_openexr(client, tmp_path):
    client.render(BOX, size=8, outputs="linear_color.exr").save(tmp_path / "a.exr")
    assert (tmp_path / "a.exr").read_bytes().startswith(b"v/1\x01")


def test_a_frame_larger_than_a_message_is_put_together(client):
    frame = client.render(BOX, camera=FRONT, size=1200, outputs=["id.png", "depth"])
    expected = np.zeros((1200, 1200))
    expected[450:750, 450:750] = 1
    np.testing.assert_allclose(frame.depth, 4.5 * expected, atol=1e-5)
    np.testing.assert_array_equal(frame.id, expected)


def test_a_frame_saves_and_shows_itself(client, tmp_path):
    frame = client.render(ORANGE, camera=FRONT, outputs=["color.npy", "depth", "depth.exr"])
    np.testing.assert_array_equal(Image.open(io.BytesIO(frame._repr_png_())), frame.color)
    for name, format in [("a.png", "PNG"), ("a.JPG", "JPEG"), ("a.webp", "WEBP")]:
        frame.save(tmp_path / "new é" / name)
        assert Image.open(tmp_path / "new é" / name).format == format
    frame.save(tmp_path / "depth.npy", "depth")
    np.testing.assert_array_equal(np.load(tmp_path / "depth.npy"), frame.depth)
    assert frame.data("depth", "exr").startswith(b"\x76\x2f\x31\x01")
    with pytest.raises(offstage.InvalidJobError, match=r'add "depth\.png"'):
        frame.save(tmp_path / "depth.png", "depth")
    with pytest.raises(offstage.InvalidJobError, match='add "normal"'):
        _ = frame.normal
    assert sorted(os.listdir(tmp_path)) == ["depth.npy", "new é"]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(frame)).depth, frame.depth)
    assert client.render(BOX, size=8, outputs="depth")._repr_png_() is None


def test_every_kind_of_source_gives_the_same_picture(client, tmp_path):
    model = write(tmp_path / "jobs é" / "square.obj", SQUARE_OBJ)
    job = {"objects": [{"model": "square.obj"}], "camera": {"orthoHeight": 1}, "idMode": "PER_NODE"}
    job_file = write(model.with_name("job.JSON"), "\ufeff" + json.dumps(job, indent=1).replace("\n", "\r\n"))
    message = offstage.RenderJob(objects=[offstage.Object(model=str(model))])
    sources = [
        model,
        str(model),
        model.read_bytes(),
        [model],
        message,
        message.objects[0],
        job_file,
        {"objects": model},
    ]
    assert len({client.render(source, camera=FRONT).png for source in sources}) == 1
    assert middle(client, model)[3] == 255
    assert not message.assets


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"camra": {}}, 'camra is not a field of RenderJob; did you mean "camera"'),
        ({"camera": {"fov": "wide"}}, "camera.fov is 'wide', but must be a number"),
        ({"camera": {"fov": 30, "ortho_height": 1}}, "camera has fov and ortho_height"),
        ({"camera": {"fov": float("nan")}}, "camera.fov is nan"),
        ({"camera": {"intrinsics": np.ones((3, 3))}}, "camera.intrinsics is"),
        ({"size": -1}, "size.width is -1"),
        ({"size": 1.5}, "size.width is 1.5"),
        ({"size": "64x64"}, "size is '64x64'"),
        ({"look": {"tonemap": "filmic"}}, "one of neutral, aces, agx, none"),
        ({"look": {"ambient_occlusion": "off"}}, "must be True or False"),
        ({"outputs": ["colour"]}, "outputs[0].kind is 'colour'"),
        ({"views": [{}, {"objects": [{"index": 0, "transform": (1, 2, 3)}]}]}, "views[1].objects[0].transform"),
        ({"turntable": 3}, "use frames()"),
    ],
)
def test_a_mistake_names_its_field(client, options, words):
    with pytest.raises(offstage.InvalidJobError) as caught:
        client.render(BOX, **{"size": 8, **options})
    assert words in str(caught.value)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("text", "words"),
    [('{"look": {"msaaa": 1}}', "look.msaaa"), ('{"time": 1,}', "line 1"), ('{"time": 1, "time": 2}', "twice")],
)
def test_a_mistake_in_a_job_file_names_the_file(tmp_path, text, words):
    with pytest.raises(offstage.InvalidJobError, match=rf"job\.json: .*{words}"):
        offstage.load_job(write(tmp_path / "job.json", text))


def test_each_reason_has_its_exception(client, tmp_path):
    required = {"asset": {"version": "2.0"}, "extensionsUsed": ["ACME_x"], "extensionsRequired": ["ACME_x"]}
    sparse = write(tmp_path / "huge.glb", b"")
    os.truncate(sparse, client.info().limits.upload_bytes + 1)
    for kind, reason, source, options in [
        (offstage.InvalidAssetError, "INVALID_ASSET", b"glTF cut short", {}),
        (offstage.InvalidAssetError, "INVALID_ASSET", write(tmp_path / "empty.glb", b""), {}),
        (offstage.UnsupportedExtensionError, "UNSUPPORTED_EXTENSION", json.dumps(required).encode(), {}),
        (offstage.FileAccessError, "FILE_ACCESS", tmp_path / "absent.glb", {}),
        (offstage.FileAccessError, "FILE_ACCESS", tmp_path, {}),
        (offstage.LimitExceededError, "LIMIT_EXCEEDED", sparse, {}),
        (offstage.LimitExceededError, "LIMIT_EXCEEDED", BOX, {"size": 100_000}),
    ]:
        with pytest.raises(kind) as caught:
            client.render(source, **options)
        assert pickle.loads(pickle.dumps(caught.value)).reason == reason
    with pytest.warns(offstage.OffstageWarning, match="the picture is empty") as warned:
        client.render(BOX, size=8, camera={"eye": (0, 0, 5), "target": (0, 0, 9)})
    assert warned[0].filename == __file__


def test_an_endless_iterator_is_read_only_as_frames_are_taken(client):
    numbers = itertools.count()
    views = ({"name": number} for number in numbers)
    stream = client.frames(BOX, size=8, outputs="id", views=views)
    assert stream.count is None
    assert [frame.view_name for frame in itertools.islice(stream, 150)] == [str(i) for i in range(150)]
    assert next(numbers) <= 150 + 64
    del stream
    gc.collect()
    eventually(lambda: idle(client))


def test_ranges_select_from_lists_and_iterators_alike(client):
    views = [{"camera": {"orbit": (40 * i, 60)}} for i in range(5)]
    options = {"size": 16, "turntable": 2, "outputs": ["depth"]}
    whole = [frame.files for frame in client.frames(BOX, views=views, **options)]
    for given in (views, itertools.cycle(views)):
        part = list(client.frames(BOX, views=given, frames=[1, range(6, 9)], **options))
        assert [frame.index for frame in part] == [1, 6, 7, 8]
        assert all(frame.files == whole[frame.index] for frame in part)
    assert client.frames(BOX, views=views, frames=slice(7, None), **options).count == 3


def test_an_iterators_failure_comes_after_the_frames_before_it(client):
    def views():
        yield {}
        raise KeyError("mine")

    for given, kind in [(views(), KeyError), (iter([{}, {"camera": {"fov": 0}}]), offstage.InvalidJobError)]:
        stream = client.frames(BOX, size=8, views=given)
        assert next(stream).index == 0
        with pytest.raises(kind):
            next(stream)


def test_a_session_renders_pose_after_pose_from_one_upload(client):
    before = client.info().counters
    with client.session(f"# a session\n{SQUARE_OBJ}".encode(), camera=FRONT, outputs=["id"]) as session:
        for step in range(20):
            change = {"index": 0, "transform": {"translation": (step / 16, 0, 0)}}
            assert session.render(objects=[change]).ids[0].box == (24 + step, 24, 16, 16)
        assert session.render().ids[0].box == SQUARE
    after = client.info().counters
    assert (after.uploads - before.uploads, after.model_imports - before.model_imports) == (1, 1)
    with pytest.raises(offstage.CancelledError):
        session.render()


def test_a_timeout_stops_the_job(client):
    with pytest.raises(TimeoutError) as caught:
        for _ in client.frames(BOX, size=8, turntable=10**8, timeout=0.3):
            pass
    assert caught.value.reason == "DEADLINE_EXCEEDED"
    eventually(lambda: idle(client))


def test_a_channel_of_ones_own_stays_open(client):
    with grpc.insecure_channel(client.address, [("grpc.enable_http_proxy", 0)]) as channel:
        with offstage.Client(channel, token=client.token) as first:
            first.info()
        with pytest.raises(offstage.CancelledError, match="closed"):
            first.info()
        assert offstage.Client(channel, token=client.token).info().version == client.info().version


def test_a_server_that_is_absent_or_dies_is_reported(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(offstage.UnavailableError, match=address):
            offstage.Client(address).render(BOX)
    with pytest.raises(offstage.UnavailableError, match=r"cannot start .*absent"):
        offstage.Client.local(program=tmp_path / "absent")
    with offstage.Client.local(adapter=ADAPTER) as client:
        os.kill(client.server.pid, signal.SIGKILL)
        with pytest.raises(offstage.UnavailableError, match="signal 9"):
            client.render(BOX)
