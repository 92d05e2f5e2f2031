"""--normalize, --rest and --same-scale."""

import json

import numpy as np
import offstage
import pytest
from goods import FRONT_OPTIONS, box, pixels, write_block
from samples import FRONT, ROOT


@pytest.fixture
def block(tmp_path):
    return write_block(tmp_path / "block.obj", (40, 20, 10), (100, 200, 300))


@pytest.mark.parametrize(
    ("options", "expected"), [(["--normalize=2"], (16, 24, 48, 40)), (["--normalize=2", "--rest"], (16, 16, 48, 32))]
)
def test_the_command_places_a_model(run, block, tmp_path, options, expected):
    run("render", block, "-o", "a.png", *FRONT_OPTIONS, *options)
    assert box(pixels(tmp_path / "a.png")[..., 3] > 127) == expected


def test_rest_alone_moves_only_up_or_down(client, block):
    assert client.inspect([{"model": block, "rest": True}])["bounds"] == {"min": [100, 0, 300], "max": [140, 20, 310]}


def test_a_transform_comes_after_and_poses_still_take_the_files_vertices(client, block):
    placed = {"model": block, "normalize": 2, "transform": {"translation": (1, 0, 0)}}
    [entry] = client.render([placed], camera=FRONT, outputs="id").ids
    assert entry.box == (32, 24, 32, 16)
    assert entry.camera_from_object @ (120, 210, 305, 1) == pytest.approx([1, 0, 5, 1])


def test_a_models_lights_are_scaled_with_it(client):
    model, options = ROOT / "examples/gallery/lights.glb", {"size": 48, "environment": {"intensity": 0}}
    small, large = (client.render([{"model": model, "normalize": s}], **options).color.astype(int) for s in (0.5, 20))
    assert small[..., :3].max() > 100
    assert np.abs(small - large).mean() < 0.5


@pytest.mark.parametrize("size", [0, -1, float("nan")])
def test_a_size_must_be_positive(client, block, size):
    with pytest.raises(offstage.InvalidJobError, match="normalize"):
        client.render([{"model": block, "normalize": size}])


@pytest.mark.parametrize("more", [[], ["--normalize=1"]])
def test_one_scale_and_one_baseline(client, run, tmp_path, more):
    models = [write_block(tmp_path / "in/a.obj", (4, 2, 1), (9, 9, 9)), write_block(tmp_path / "in/b.obj", (1, 1, 1))]
    (tmp_path / "in/c.glb").write_bytes(b"glTF")
    view = ["--size=80x80", "--orbit=0,90", "--ortho=0", "--margin=0.1"]
    ran = run("render", "in", "-o", "out/", "--same-scale", *view, *more, status=1)
    assert [json.loads(line)["ok"] for line in ran.stdout.splitlines()] == [True, True, False]
    expected = [(8, 24, 72, 56), (32, 40, 48, 56)]
    assert [box(pixels(tmp_path / f"out/{name}.png")[..., 3] > 127) for name in "ab"] == expected

    fit = offstage.same_scale(client.inspect(model) for model in models)
    camera = {"orbit": (0, 90), "ortho_height": 0, "margin": 0.1, "fit_box": fit}
    assert [box(client.render(model, size=80, camera=camera).color[..., 3] > 127) for model in models] == expected


def test_a_turntable_at_one_scale_stays_in_the_picture(client, block):
    for frame in client.frames(block, size=64, camera={"fit_box": (40, 30, 10)}, turntable=8, outputs="id"):
        left, top, right, bottom = box(frame.id)
        assert min(left, top) > 0 and max(right, bottom) < 64
