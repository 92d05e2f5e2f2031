"""A server's limits: that each can be set, is stated and holds, and that the defaults admit large real jobs."""

import io
import json
import os
import struct
import subprocess

import numpy as np
import offstage
import pytest
from PIL import Image
from samples import ADAPTER, BOX, CORNERS, FRONT, eventually, write, write_gltf

LOW = {
    "message_bytes": 2 << 20,
    "upload_bytes": 1 << 20,
    "held_bytes": 16 << 20,
    "objects": 50,
    "views": 3,
    "frames": 12,
    "output_size": 100,
    "job_pixels": 50_000,
    "frame_items": 1000,
    "frame_triangles": 2000,
    "frame_deformed_vertices": 30,
    "decoded_bytes": 3 << 30,
    "vertices": 90_000_000,
    "triangles": 40_000_000,
    "image_size": 64,
    "image_pixels": 5000,
    "nodes": 200,
    "node_depth": 5,
    "instances": 300,
    "archive_files": 7,
    "decoder_bytes": 96 << 20,
    "decoder_seconds": 77,
}


@pytest.fixture(scope="module")
def strict():
    arguments = [f"--limit={name}={value}" for name, value in {**LOW, "upload_bytes": "1MiB"}.items()]
    with offstage.Client.local(adapter=ADAPTER, arguments=arguments) as client:
        yield client


def glb(nodes=({"mesh": 0},), primitive=None, zeros=3, **more):
    """A square, as accessor 0. Accessor 1 is `zeros` zero vectors, which take no room in the file."""
    binary = b"".join(struct.pack("<3f", *corner) for corner in CORNERS)
    accessor = {"componentType": 5126, "type": "VEC3"}
    document = {
        "asset": {"version": "2.0"},
        "nodes": list(nodes),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6, **(primitive or {})}]}],
        "accessors": [{**accessor, "bufferView": 0, "count": 4}, {**accessor, "count": zeros}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"byteLength": 48}],
        **more,
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", 48, b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def instanced(count):
    return glb(
        [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}}], None, count
    )


def refusal(client, source, **options):
    with pytest.raises(offstage.LimitExceededError) as caught:
        list(client.frames(source, **{"size": 8, **options}))
    return str(caught.value)


def test_every_limit_that_is_set_is_stated(strict):
    limits = strict.info().limits
    assert {name: getattr(limits, name) for name in LOW} == LOW


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("vertexes=5", "that can be set: message_bytes, upload_bytes"),
        ("views", "is not NAME=VALUE"),
        ("views=0", "whole number from 1 to"),
        ("views=-1", "whole number from 1 to"),
        ("views=2GiB", "whole number from 1 to"),
        ("output_size=16385", "from 1 to 16384"),
        ("upload_bytes=2GB", "KiB, MiB or GiB"),
        ("upload_bytes=99999999999999GiB", "KiB, MiB or GiB"),
    ],
)
def test_a_wrong_setting_is_wrong_usage(setting, message):
    command = [os.environ["OFFSTAGE_SERVER_PROGRAM"], "--listen=127.0.0.1:0", "--limit", setting]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_job_is_held_to_its_limits_before_anything_is_uploaded(strict):
    uploads = strict.info().counters.uploads
    model = glb(extras="never sent")
    assert "1048577 bytes" in refusal(strict, bytes((1 << 20) + 1))
    assert "51 objects, but the limit is 50" in refusal(strict, BOX * 51)
    assert "4 views, but the limit is 3" in refusal(strict, model, views=[{}] * 4)
    assert "14 frames, but the limit is 12" in refusal(strict, model, views=[{}] * 2, turntable=7)
    assert "camera.height is 101, but must be from 1 to 100" in refusal(strict, model, size=(8, 101))
    assert "views[1].camera.width is 101" in refusal(strict, model, views=[{}, {"camera": {"width": 101}}])
    assert "60000 pixels" in refusal(strict, model, size=100, turntable=6)
    assert strict.info().counters.uploads == uploads
    assert len(list(strict.frames(BOX * 50, size=(100, 8), views=[{}] * 3, turntable=4))) == 12


def test_views_that_come_later_count_too(strict):
    assert "4 views, but the limit is 3" in refusal(strict, BOX, views=iter([{}] * 4))
    assert "views[0].camera.width is 101" in refusal(strict, BOX, views=iter([{"camera": {"width": 101}}]))
    large = {"camera": {"width": 100, "height": 100}}
    assert "60000 pixels" in refusal(strict, BOX, turntable=3, views=iter([large] * 2))
    assert "13 frames" in refusal(strict, BOX, frame_rate=1, duration=13)


def test_what_multiplies_within_a_frame_is_bounded(strict):
    def copies(data, count):
        return refusal(strict, [{"model": "a.glb"}] * count, assets={"a.glb": data})

    assert "301 instances, but the limit is 300" in copies(instanced(301), 1)
    assert "a frame has 1201 items" in copies(instanced(300), 4)
    assert "triangles, lines or points, but the limit is 2000" in refusal(strict, [{"shape": "sphere"}] * 20)
    camera = {"name": "n" * 4000, "type": "perspective", "perspective": {"yfov": 1, "znear": 1}}
    assert "a frame has 1700 items" in copies(glb([{"camera": 0}] * 100, cameras=[camera]), 1)
    red = [{"model": "a.glb", "material": {"base_color": [1, 0, 0]}}] * 3
    assert "items" in refusal(strict, red, assets={"a.glb": glb(materials=[{}] * 100)})
    morphed = glb([{"mesh": 0}] * 7, {"targets": [{"POSITION": 0}]})
    assert "skinned or morphed vertices, but the limit is 30" in copies(morphed, 1)
    # Objects in one pose share its vertices.
    shared = glb(primitive={"targets": [{"POSITION": 0}]})
    assert strict.render([{"model": "a.glb"}] * 40, assets={"a.glb": shared}, camera=FRONT).color[32, 32, 3] == 255


def test_a_model_is_held_to_its_limits_and_harms_no_later_job(strict):
    assert "201 nodes" in refusal(strict, glb([{}] * 201))
    assert "6 levels deep" in refusal(strict, glb([{"children": [i + 1]} for i in range(5)] + [{}]))
    bomb = glb(primitive={"attributes": {"POSITION": 1}, "mode": 4}, zeros=30_000_000)
    if "ASAN_OPTIONS" not in os.environ and "TSAN_OPTIONS" not in os.environ:
        assert "more than the limit of 96 MiB of memory" in refusal(strict, bomb)
    assert strict.render(glb(), camera=FRONT).color[32, 32, 3] == 255


def test_a_message_is_refused_before_it_is_parsed(strict):
    assert "larger than max" in refusal(strict, [{"shape": "box", "label": "n" * 4000}] * 600)


def test_a_label_multiplies_a_views_changes(strict):
    objects = [{"shape": "box", "label": "a"}] * 50
    change = {"label": "a", "visible": True}
    assert "1050 changes" in refusal(strict, objects, views=[{"objects": [change] * 21}])
    assert strict.render(objects, size=8, views=[{"objects": [change] * 20}]).color.any()


@pytest.fixture(scope="module")
def small():
    arguments = ["--limit=held_bytes=48MiB", "--max-imports=2"]
    with offstage.Client.local(adapter=ADAPTER, arguments=arguments) as client:
        yield client


def test_small_files_cannot_add_up_to_more_memory_than_a_job_may_hold(small):
    def models(count):
        """Each is under 1 kB, and several megabytes once decoded."""
        large = {"attributes": {"POSITION": 1}, "mode": 0}
        assets = {f"{i}.glb": glb(primitive=large, zeros=500_000, extras=i) for i in range(count)}
        return {"objects": [{"model": name} for name in assets], "assets": assets}

    imports = small.info().counters.model_imports
    assert "limit for one job is 50331648" in refusal(small, models(100))
    assert small.info().counters.model_imports - imports < 10
    assert small.frames(models(2), size=8, frames=range(0)).count == 0


def test_poses_and_frames_count_towards_what_a_job_holds(small):
    crowd = {"objects": [{"model": "a.glb"}] * 300, "assets": {"a.glb": glb([{"mesh": 0}] * 1000)}}
    assert "limit for one job" in refusal(small, crowd)
    assert "limit for one job" in refusal(small, BOX, size=4096)


def test_a_cached_model_is_counted_whole(small):
    """Nearly all of this one is a table of 2,000 variants by 500 primitives."""
    primitive = {
        "attributes": {"POSITION": 0},
        "mode": 6,
        "extensions": {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}},
    }
    variants = {"KHR_materials_variants": {"variants": [{"name": str(i)} for i in range(2000)]}}
    model = glb(meshes=[{"primitives": [primitive] * 500}], materials=[{}], extensions=variants)
    small.render(BOX, size=8)
    before = small.info().counters.cached_bytes
    small.render(model, size=8)
    assert small.info().counters.cached_bytes - before > 2000 * 500 * 4


def test_a_job_that_is_slow_to_check_ends_with_its_call(client):
    """Checking these would take 10,000,000,000 steps."""
    job = offstage.RenderJob(objects=[{"shape": "BOX", "label": "a"}] * 50_000)
    job.views.extend([offstage.View(objects=[{"label": "a", "visible": True}])] * 200_000)
    jobs = client.info().counters.jobs
    with pytest.raises(offstage.DeadlineExceededError):
        client.frames(job, timeout=5)
    assert client.info().counters.jobs == jobs + 1
    eventually(lambda: client.info().counters.active_jobs == 0)


def test_the_defaults_admit_textures_and_outputs_16384_pixels_wide(client, tmp_path):
    file = io.BytesIO()
    Image.new("RGB", (16384, 2), (0, 255, 0)).save(file, "png")
    write(tmp_path / "wide.png", file.getvalue())
    model = write_gltf(tmp_path / "wide.gltf", "wide.png")
    # The picture is 2 m wide, so the square fills its middle half.
    camera = {**FRONT, "width": 16384, "height": 4, "ortho_height": 4 / 8192}
    color = client.render(model, camera=camera, look={"tonemap": "none"}).color
    assert color.shape == (4, 16384, 4)
    assert np.all(color[:, 4097:12287] == (0, 255, 0, 255))
    assert not color[:, :4095].any() and not color[:, 12289:].any()
