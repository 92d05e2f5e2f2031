"""Meshes from arrays, and new vertices in a view."""

import json

import numpy as np
import offstage
import pytest
from PIL import Image
from rigs import QUAD, box
from samples import CORNERS, FRONT, SQUARE, png, write

PLAIN = {"camera": FRONT, "look": {"tonemap": "none"}, "outputs": ["color", "id", "normal", "albedo"]}
UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]


@pytest.mark.parametrize("rows", [True, False])
def test_arrays_lists_and_job_files_give_one_picture(client, run, tmp_path, rows):
    lists = {name: np.reshape(values, (-1, 3) if rows else -1).tolist() for name, values in QUAD.items()}
    job = write(tmp_path / "a.json", json.dumps({"objects": [{"mesh": lists}], "camera": FRONT}))
    run("render", job, "-o", "a.png")
    arrays = {"positions": np.asfortranarray(CORNERS), "indices": np.int64(QUAD["indices"])}
    frame = client.render({"mesh": arrays}, camera=FRONT)
    assert box(frame.color[..., 3]) == SQUARE
    assert frame.png == client.render(job).png == (tmp_path / "a.png").read_bytes()


def test_colours_normals_and_textures(client, tmp_path):
    def render(**more):
        return client.render({"mesh": {**QUAD, **more}}, **PLAIN)

    assert render(colors=[(0.5, 0.25, 0)] * 4).albedo[32, 32] == pytest.approx([0.5, 0.25, 0])
    assert render(colors=np.uint8([(188, 0, 255)] * 4)).albedo[32, 32] == pytest.approx([0.503, 0, 1], abs=1e-3)
    assert render(colors=[(1, 1, 1, 0.6)] * 4).color[32, 30, 3] == pytest.approx(153, abs=1)
    assert render(normals=[(0, 3, 4)] * 4).normal[32, 32] == pytest.approx([0, 0.6, 0.8], abs=1e-3)
    assert render(uvs=UVS, texture=write(tmp_path / "a.png", png("red"))).albedo[32, 32].tolist() == [1, 0, 0]
    for side in (8, 600):
        quarters = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]]).repeat(side, 0).repeat(side, 1)
        for texture in (quarters, Image.fromarray(quarters)):
            assert render(uvs=UVS, texture=texture).albedo[[28, 28, 36], [28, 36, 28]] == pytest.approx(
                np.eye(3), abs=0.01
            )


def test_with_no_indices_it_is_a_cloud_that_closes_up(client):
    grid = np.mgrid[-0.5:0.5:12j, -0.5:0.5:12j, 0:1].reshape(3, -1).T
    frame = client.render({"mesh": {"positions": grid}}, **PLAIN)
    assert frame.id[25:39, 25:39].all()
    assert frame.normal[32, 32] == pytest.approx([0, 0, 1], abs=1e-3)


@pytest.mark.parametrize("quality", ["standard", "high"])
def test_a_view_replaces_positions_and_normals_follow(client, quality):
    leaning = np.array(CORNERS) @ [[2, 0, 0], [0, 1, -1], [0, 0, 1]]
    options = {**PLAIN, "look": {"quality": quality, "samples": 4 if quality == "high" else None}}
    with client.session({"mesh": {**QUAD, "smooth": True}}, **options) as scene:
        frame = scene.render(objects=[{"index": 0, "mesh": {"positions": leaning}}])
        assert box(scene.render().id) == SQUARE
    assert box(frame.id) == (16, 24, 32, 16)
    assert frame.normal[32, 32] == pytest.approx([0, 0.7071, 0.7071], abs=1e-3)
    fresh = client.render({"mesh": {**QUAD, "positions": leaning, "smooth": True}}, **options)
    assert np.abs(frame.color.astype(int) - fresh.color).max() <= 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"positions": [0, 1]}, "positions has 2 numbers"),
        ({"positions": [(0, 0, np.nan)] * 4}, r"positions\[2\]"),
        ({"positions": np.zeros((3, 4))}, "shape"),
        ({"indices": [0, 1, 4]}, "below 4"),
        ({"indices": [0, 1, -1]}, "whole numbers"),
        ({"indices": [(0, 1, 2, 3)] * 3}, "shape"),
        ({"normals": [0, 0, 1]}, "4 vertices"),
        ({"colors": [(255, 0, 0)] * 4}, r"colors\[0\]"),
        ({"texture": np.zeros((2, 2, 3), np.uint8)}, "needs uvs"),
    ],
)
def test_mistakes_are_named(client, change, words):
    with pytest.raises(offstage.InvalidJobError, match=words):
        client.render({"mesh": {**QUAD, **change}})


def test_a_views_mistakes_leave_the_session_whole(client):
    with client.session([{"mesh": QUAD}, {"shape": "box"}], size=8) as scene:
        for index, mesh, words in [
            (0, {"positions": CORNERS[:3]}, "4 vertices"),
            (0, QUAD, "only"),
            (1, {"positions": CORNERS}, "not a mesh"),
        ]:
            with pytest.raises(offstage.InvalidJobError, match=words):
                scene.render(objects=[{"index": index, "mesh": mesh}])
        assert scene.render().color.any()
