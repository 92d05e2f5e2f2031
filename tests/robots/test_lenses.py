"""Distortion, against OpenCV."""

import cv2
import numpy as np
import offstage
import pytest
from rigs import PINHOLE, QUAD, K, moved, pixels_of
from samples import BOX, write

LENSES = [
    ((-0.3, 0.1, 0.002, -0.003), False),
    ((0.2, -0.05, -0.01, 0.02, 0.01), False),
    ((0.5, 0.1, 0.001, 0.001, 0.01, 0.8, 0.2, 0.02), False),
    ((0.05, -0.02, 0.004, -0.001), True),
]
WALL = {"mesh": {**QUAD, "positions": [(-9, -9, 1), (9, -9, 4), (9, 9, 6), (-9, 9, 3)]}}


def by_opencv(points, coefficients, fisheye, k=K):
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    return project(np.float64(points)[:, None], np.zeros(3), np.zeros(3), np.float64(k), np.array(coefficients))[0][
        :, 0
    ]


def camera_with(coefficients, fisheye, **more):
    return {**PINHOLE, "distortion": {"coefficients": coefficients, "fisheye": fisheye}, **more}


@pytest.mark.parametrize(("coefficients", "fisheye"), LENSES)
def test_markers_show_where_opencv_projects_them(client, coefficients, fisheye):
    points = np.mgrid[-1:1:5j, -0.7:0.7:3j, 2:3].reshape(3, -1).T
    red = {"unlit": True, "base_color": (1, 0, 0)}
    markers = [{"mesh": QUAD, "material": red, "transform": {"translation": p, "scale": 0.12}} for p in points]
    frame = client.render(markers, camera=camera_with(coefficients, fisheye), outputs=["color", "id", "linear_color"])
    rows, columns = np.mgrid[:96, :128]
    for entry, expected in zip(frame.ids, by_opencv(points, coefficients, fisheye), strict=True):
        near = np.hypot(columns - expected[0], rows - expected[1]) < 8
        for weights, within in (
            (frame.id == entry.id, 0.5),
            (frame.color[..., 3] * near, 0.3),
            (frame.linear_color[..., 3] * near, 0.3),
        ):
            assert [np.average(axis, weights=weights) for axis in (columns, rows)] == pytest.approx(
                expected, abs=within
            )
    assert set(map(tuple, frame.color[frame.color[..., 3] > 0][:, :3].tolist())) == {(255, 0, 0)}
    assert (tuple(frame.camera.distortion), frame.camera.fisheye) == (coefficients, fisheye)


@pytest.mark.parametrize(("coefficients", "fisheye"), LENSES)
def test_each_pixel_has_one_surface_on_its_own_ray(client, coefficients, fisheye):
    card = {"mesh": QUAD, "id": 9, "transform": moved(0.2, 0.1, 1.5)}
    frame = client.render(
        [WALL, card], camera=camera_with(coefficients, fisheye), outputs=["depth", "id", "position", "normal"]
    )
    assert set(np.unique(frame.id)) == {1, 9}
    assert frame.depth[frame.id == 9] == pytest.approx(1.5, abs=1e-4)
    wall = frame.position[frame.id == 1]
    assert np.abs(wall @ (-1 / 6, -1 / 9, 1) - 3.5).max() < 0.005
    assert np.percentile(np.abs(wall @ (-1 / 6, -1 / 9, 1) - 3.5), 99) < 1e-4
    assert np.array_equal(frame.position[..., 2], frame.depth)
    assert np.abs(by_opencv(frame.position.reshape(-1, 3), coefficients, fisheye) - pixels_of(frame.id)).max() < 0.01
    assert frame.normal[frame.id == 9] == pytest.approx(np.tile([0, 0, -1], (frame.ids[1].pixels, 1)), abs=1e-4)


def test_a_fisheye_sees_behind_itself(client):
    k = np.array([[24, 0, 63.5], [0, 24, 47.5], [0, 0, 1]])
    room = {"shape": "sphere", "size": 4, "material": {"double_sided": True, "unlit": True, "base_color": (0, 1, 0)}}
    camera = camera_with((-0.05, 0, 0, 0), True, intrinsics=k)
    frame = client.render([room], camera=camera, look={"background": "#0000ff"}, outputs=["color", "position", "id"])
    radius = np.hypot(*(np.mgrid[:96, :128] - np.reshape([47.5, 63.5], (2, 1, 1)))) / 24
    turning_point = 2 / 3 / np.sqrt(0.15)
    assert frame.id[radius < turning_point - 0.01].all() and not frame.id[radius > turning_point].any()
    assert np.array_equal(frame.color[..., :3], np.where(frame.id[..., None], (0, 255, 0), (0, 0, 255)))
    points = frame.position[frame.id > 0]
    assert np.linalg.norm(points, axis=1) == pytest.approx(2, abs=0.02)
    angles = np.arctan2(np.hypot(*points.T[:2]), points[:, 2])
    assert angles.max() > 2.2
    assert angles - 0.05 * angles**3 == pytest.approx(radius[frame.id > 0], abs=1e-3)


def test_a_background_picture_is_not_bent(client, tmp_path):
    cv2.imwrite(tmp_path / "a.png", np.random.default_rng(0).integers(0, 255, (96, 128, 3), np.uint8))
    scene, look = [{"shape": "box", "transform": moved(z=5)}], {"background_image": tmp_path / "a.png"}
    bent, plain = (client.render(scene, camera=each, look=look).color for each in (camera_with(*LENSES[0]), PINHOLE))
    assert np.array_equal(bent[:30], plain[:30])
    assert np.abs(bent[48, 62].astype(int) - plain[48, 62]).max() < 3


def test_the_command_and_mistakes(client, run, tmp_path):
    model = write(tmp_path / "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    for option, (coefficients, fisheye) in (("--distortion", LENSES[1]), ("--fisheye", LENSES[3])):
        run("render", model, "-o", "a.png", "--size=32x32", "--fov=90", f"{option}={','.join(map(str, coefficients))}")
        camera = {"fov": 90, "distortion": {"coefficients": coefficients, "fisheye": fisheye}}
        assert (tmp_path / "a.png").read_bytes() == client.render(model, size=32, camera=camera).png
    for camera, words in [
        ({"distortion": (1, 2, 3)}, "k1, k2, p1"),
        ({"distortion": (1, 0, 0, 0), "ortho_height": 1}, "perspective"),
    ]:
        with pytest.raises(offstage.InvalidJobError, match=words):
            client.render(BOX, camera=camera)
    with pytest.raises(offstage.LimitExceededError, match="4096"):
        client.render(BOX, size=5000, camera={"distortion": (1, 0, 0, 0)})


@pytest.mark.parametrize("coefficients", [(0, 0, 0, 0), (0.05, -0.01, 0, 0)])
def test_a_fisheyes_fov_is_its_true_angle_and_depth_behind_it_is_not_lost_in_silence(client, coefficients):
    room = [{"shape": "sphere", "size": 4, "material": {"double_sided": True}}]
    camera = {"axes": "opencv", "world_from_camera": np.eye(4), "fov": 200}
    camera["distortion"] = {"coefficients": coefficients, "fisheye": True}
    with pytest.warns(offstage.OffstageWarning, match="negative depth"):
        frame = client.render(room, size=(9, 201), camera=camera, outputs=["position", "depth.png"])
    _, y, z = frame.position[0, 4]
    assert np.degrees(np.arctan2(-y, z)) == pytest.approx(99.5, abs=0.2)  # Half a pixel within the edge.
