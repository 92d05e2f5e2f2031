"""Albedo, position, flow and amodal masks."""

import json

import cv2
import numpy as np
import offstage
import pytest
from rigs import ARM, PINHOLE, QUAD, box, moved, pixels_of, project
from samples import BOX, CORNERS, FRONT, ROOT, write

SPROUT = ROOT / "examples/gallery/sprout.glb"
CARD = {"mesh": QUAD, "transform": moved(z=2)}


def test_albedo_has_no_light_in_it(client):
    frame = client.render(
        [{"shape": "sphere", "material": {"base_color": (0.2, 0.4, 0.6), "metallic": 1}}],
        size=32,
        outputs=["albedo", "id"],
    )
    assert np.array_equal(frame.albedo, np.float32([0.2, 0.4, 0.6]) * (frame.id[..., None] > 0))


def test_positions_are_in_the_world_and_on_their_pixels(client):
    frame = client.render([{"shape": "box", "transform": moved(100, 200, 300)}], size=48, outputs=["position", "id"])
    points = frame.position[frame.id > 0]
    assert np.abs(points - (100, 200, 300)).max(axis=1) == pytest.approx(0.5, abs=1e-4)
    assert np.abs(project(frame.camera, points) - pixels_of(frame.id)).max() < 0.02
    assert not frame.position[frame.id == 0].any()


def test_splats_have_them_all(client, tmp_path):
    names = [*"xyz", "opacity"]
    names += [f"{name}_{i}" for name, count in (("f_dc", 3), ("scale", 3), ("rot", 4)) for i in range(count)]
    header = "ply\nformat ascii 1.0\nelement vertex 1\n" + "".join(f"property float {name}\n" for name in names)
    splat = write(tmp_path / "a.ply", header + "end_header\n0 0 1 9 1.7725 0 -1.7725 -1 -1 -3 1 0 0 0\n")
    flow_to = {"objects": [{"index": 1, "transform": moved(1)}]}
    frame = client.render(
        [{"shape": "box"}, splat], camera=FRONT, flow_to=flow_to, outputs=["albedo", "position", "flow"]
    )
    assert frame.albedo[32, 32] == pytest.approx([1, 0.214, 0], abs=2e-3)
    assert (frame.position[32, 32, 2], frame.flow[32, 32].tolist()) == (1, [16, 0])


def test_flow_follows_objects_and_the_camera(client):
    def flow(changes):
        frame = client.render([CARD], camera=PINHOLE, outputs=["flow", "id"], flow_to=changes)
        assert not frame.flow[frame.id == 0].any()
        return frame.flow[frame.id > 0]

    assert np.abs(flow({"objects": [{"index": 0, "transform": moved(0.1, -0.2, 2)}]}) - (5, -10.4)).max() < 1e-3
    assert np.abs(flow({"camera": {"world_from_camera": moved(0.1)}}) - (-5, 0)).max() < 1e-3
    assert not flow({}).any()
    assert np.isnan(flow({"camera": {"world_from_camera": moved(z=3)}})).all()


@pytest.mark.parametrize("indices", [QUAD["indices"], []])
def test_through_new_vertices(client, indices):
    stretched = {"objects": [{"index": 0, "mesh": {"positions": np.multiply(CORNERS, (2, 1, 1))}}]}
    mesh = {"mesh": {"positions": CORNERS, "indices": indices}}
    frame = client.render([mesh], camera=FRONT, look={"point_size": 3}, outputs=["flow", "id"], flow_to=stretched)
    from_middle = pixels_of(frame.id)[:, 0] - 31.5
    assert frame.flow[frame.id > 0][:, 0] == pytest.approx(
        from_middle if indices else 8 * np.sign(from_middle), abs=1e-3
    )


@pytest.mark.parametrize(
    "sequence", [{"frame_rate": 5, "time": 0.4, "duration": 0.4}, {"turntable": 36, "frames": range(2)}]
)
def test_it_leads_to_the_same_surface_in_the_next_frame(client, sequence):
    """The sprout has a skin and a morph."""
    now, then = client.frames(
        SPROUT, size=256, outputs=["flow", "albedo", "normal", "id"], id_mode="per_node", **sequence
    )
    moving = np.hypot(*now.flow.transpose(2, 0, 1)) > 2
    start = pixels_of(moving)
    end = np.round(start + now.flow[moving]).astype(int)

    def agreement(at):
        same_colour = np.abs(then.albedo[at[:, 1], at[:, 0]] - now.albedo[moving]).max(axis=1) < 0.05
        return np.mean(same_colour & (then.id[at[:, 1], at[:, 0]] == now.id[moving]))

    assert len(start) > 200
    assert agreement(end) > 0.85 and agreement(end) > agreement(start) + 0.05


def test_through_joints_to_the_next_view_and_through_a_lens(client):
    views = [{"objects": [{"index": 0, "joints": {"elbow": angle}}]} for angle in (0, 0.3)]
    k = np.float64([-0.3, 0.1, 0, 0])
    options = {"world_up": "z", "size": 96, "id_mode": "per_node", "outputs": ["flow", "position", "id"]}
    with pytest.warns(offstage.OffstageWarning, match="no frame follows"):
        now, then = client.frames(ARM, camera={"fit": "job", "fov": 60, "distortion": k}, views=views, **options)
    assert not then.flow.any()
    before, after = (next(each for each in frame.ids if each.node_name == "forearm") for frame in (now, then))
    mask = now.id == before.id
    motion = after.camera_from_object @ np.linalg.inv(before.camera_from_object) @ now.camera.camera_from_world
    points = now.position[mask] @ motion[:3, :3].T + motion[:3, 3]
    reached = cv2.projectPoints(points, np.zeros(3), np.zeros(3), now.camera.intrinsics, k)[0][:, 0]
    assert np.abs(now.flow[mask]).max() > 4
    assert np.abs(pixels_of(mask) + now.flow[mask] - reached).max() < 0.01


def test_amodal_masks_and_visible_shares(client):
    places = [(0, 0, 0), (0.75, 0, 1), (0, 0, -1), (-1.5, 1.5, 0), (9, 0, 0)]
    frame = client.render([{"mesh": QUAD, "transform": moved(*at)} for at in places], camera=FRONT, outputs="amodal")
    assert (frame.amodal.shape, frame.amodal.dtype) == ((64, 64, 5), bool)
    boxes = [(24, 24, 16, 16), (36, 24, 16, 16), (24, 24, 16, 16), (0, 0, 16, 16)]
    assert [box(frame.amodal[..., i]) for i in range(4)] == boxes
    assert [entry.amodal_box for entry in frame.ids] == [*boxes, None]
    assert [entry.amodal_pixels for entry in frame.ids] == frame.amodal.sum(axis=(0, 1)).tolist() == [256] * 4 + [0]
    assert [entry.visible_share for entry in frame.ids] == [0.75, 1, 0, 1, 0]


@pytest.mark.parametrize("distortion", [None, (-0.2, 0, 0, 0)])
def test_each_is_its_objects_own_picture(client, distortion):
    rng = np.random.default_rng(2)
    objects = [
        {
            "shape": "box",
            "size": 0.4,
            "transform": {"translation": rng.uniform((-1, -1, 2), (1, 1, 4)), "euler": rng.uniform(0, 90, 3)},
        }
        for _ in range(12)
    ]
    with client.session(objects, camera={**PINHOLE, "distortion": distortion}, outputs=["amodal", "id"]) as scene:
        frame = scene.render()
        assert min(entry.visible_share for entry in frame.ids) < 0.8
        for i in range(12):
            alone = scene.render(objects=[{"index": j, "visible": j == i} for j in range(12)])
            assert np.array_equal(frame.amodal[..., i], alone.id > 0)


def test_the_command_writes_them_and_checks_their_goldens(client, run, tmp_path):
    job = {
        "objects": [{"shape": "sphere", "size": [1 + i / 9]} for i in range(6)] + BOX,
        "camera": FRONT,
        "turntable": 1,
    }
    job["outputs"] = [{"kind": kind} for kind in ("albedo", "position", "flow", "amodal")]
    file = write(tmp_path / "g/a.json", json.dumps(job))
    run("render", file, "-o", "out/a.png")
    frame = client.render(file)
    for kind in ("albedo", "position", "flow", "amodal"):
        assert np.array_equal(np.load(tmp_path / f"out/a-000000.{kind}.npy"), frame.array(kind))
    run("render", file, "-o", "b.exr", "--outputs=flow,position")
    run("compare", "b-000000.flow.exr", "out/a-000000.flow.npy")
    run("check", "g", "--update")
    run("check", "g")
    job["objects"][0]["size"] = [0.5]
    write(file, json.dumps(job))
    assert "amodal" in run("check", "g", "--report=r.html", status=1).stdout
