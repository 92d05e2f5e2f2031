"""COCO's layout and BOP's."""

import json

import cv2
import numpy as np
import offstage
import pytest
from pycocotools.coco import COCO
from rigs import ARM, box
from samples import ROOT, write

STOOL = str(ROOT / "examples/uploads/stool.zip")
JOB = {
    "objects": [
        {"shape": "plane", "size": [4]},
        {"shape": "box", "size": [0.2, 0.3, 0.1], "label": "crate é", "transform": {"translation": [0.3, 0.15, 0.3]}},
        {
            "shape": "box",
            "size": [0.2, 0.3, 0.1],
            "label": "crate é",
            "transform": {"translation": [-0.6, 0.2, 0], "euler": [10, 40, 5]},
        },
        {"model": STOOL, "label": "stool", "transform": {"scale": [1.2], "euler": [0, 20, 0]}},
    ],
    "camera": {"width": 120, "height": 90, "target": [0, 0.2, 0], "fov": 40},
    "views": [
        {"camera": {"eye": [1, 0.6, 1.2]}},
        {
            "camera": {"eye": [0, 0.7, 1.3]},
            "objects": [
                {"index": 1, "visible": False},
                {"index": 3, "transform": {"scale": [1.2], "euler": [50, 0, 0]}},
            ],
        },
    ],
}


@pytest.fixture
def written(client, run, tmp_path):
    """The command's folder, which must hold what Python's does."""

    def written(layout, *options):
        job = write(tmp_path / "job.json", json.dumps(JOB))
        run("render", job, "-o", "a", "--dataset", layout, *options)
        if not options:
            assert client.write_dataset(job, tmp_path / "b", layout) == 2
            a, b = ({f.relative_to(tmp_path / n): f.read_bytes() for f in (tmp_path / n).rglob("*.*")} for n in "ab")
            assert a == b
        return tmp_path / "a"

    return written


def read(path):
    return cv2.imread(path, cv2.IMREAD_UNCHANGED)


def test_pycocotools_reads_the_ids_back(client, written):
    folder = written("coco")
    coco = COCO(folder / "annotations.json")
    assert [category["name"] for category in coco.cats.values()] == ["crate é", "stool"]
    assert len(coco.anns) == 5
    for image, frame in zip(coco.imgs.values(), client.frames(JOB, outputs="id"), strict=True):
        assert read(folder / image["file_name"]).shape == (image["height"], image["width"], 3) == (90, 120, 3)
        for each in coco.imgToAnns[image["id"]]:
            mask = frame.id == each["instance_id"]
            assert np.array_equal(coco.annToMask(each), mask)
            assert (tuple(each["bbox"]), each["area"]) == (box(mask), mask.sum())
            assert coco.cats[each["category_id"]]["name"] == frame.ids[each["instance_id"] - 1].label


def test_other_outputs_and_formats_go_beside_them(written):
    folder = written("coco", "--format=jpg", "--outputs=color,depth,amodal", "--frames=1")
    names = ["amodal/000001.npy", "annotations.json", "depth/000001.npy", "images/000001.jpg"]
    assert sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*")) == names
    assert all(0 < each["visible_share"] <= 1 for each in COCO(folder / "annotations.json").anns.values())


def read_ply(path):
    header, _, body = path.read_bytes().partition(b"end_header\n")
    count = int(header.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(body, [("at", "<f4", 3), ("normal", "<f4", 3), ("color", "u1", 3)], count)
    return vertices["at"], np.frombuffer(body[vertices.nbytes :], [("n", "u1"), ("i", "<i4", 3)])["i"]


def test_bops_poses_project_its_models_onto_its_masks(client, written):
    folder = written("bop")
    scene = folder / "train/000000"
    poses, facts, cameras = (
        json.loads((scene / f"scene_{name}.json").read_text()) for name in ("gt", "gt_info", "camera")
    )
    assert {image: [each["obj_id"] for each in listed] for image, listed in poses.items()} == {
        "0": [1, 1, 2],
        "1": [1, 2],
    }
    for image, camera in cameras.items():
        depth = read(scene / f"depth/{int(image):06}.png") * camera["depth_scale"]
        assert read(scene / f"rgb/{int(image):06}.png").shape == (90, 120, 3)
        for number, (pose, fact) in enumerate(zip(poses[image], facts[image], strict=True)):
            rotation, k = np.reshape(pose["cam_R_m2c"], (3, 3)), np.reshape(camera["cam_K"], (3, 3))
            assert rotation @ rotation.T == pytest.approx(np.eye(3)) and np.linalg.det(rotation) > 0
            vertices, triangles = read_ply(folder / f"models/obj_{pose['obj_id']:06}.ply")
            seen = vertices @ rotation.T + pose["cam_t_m2c"]
            mask, visible = (
                read(scene / f"{kind}/{int(image):06}_{number:06}.png") == 255 for kind in ("mask", "mask_visib")
            )

            corners = (seen / seen[:, 2:] @ k.T)[:, :2]
            drawn = np.zeros((90 * 16, 120 * 16), np.uint8)
            for triangle in np.int32(np.round(corners * 16))[triangles]:
                cv2.fillConvexPoly(drawn, triangle, 1)
            drawn = drawn[::16, ::16] > 0
            assert (drawn & mask).sum() / (drawn | mask).sum() > 0.93
            assert seen[:, 2].min() - 1 <= depth[visible].min() and depth[visible].max() <= seen[:, 2].max() + 1

            assert not (visible & ~mask).any() and tuple(fact["bbox_visib"]) == box(visible)
            assert (fact["px_count_valid"], fact["px_count_visib"]) == (np.count_nonzero(mask), visible.sum())
            assert fact["visib_fract"] == visible.sum() / fact["px_count_all"]
            assert fact["bbox_obj"][:2] == pytest.approx(corners.min(axis=0), abs=2)
    assert any(fact["px_count_all"] > fact["px_count_valid"] for listed in facts.values() for fact in listed)
    assert len(COCO(scene / "scene_gt_coco.json").anns) == 5
    assert json.loads((folder / "camera.json").read_text())["width"] == 120

    crate, stool = json.loads((folder / "models/models_info.json").read_text()).values()
    assert [crate[name] for name in ("min_z", "size_x", "size_y", "size_z")] == pytest.approx([-150, 200, 100, 300])
    vertices = read_ply(folder / "models/obj_000002.ply")[0]
    assert stool["diameter"] == pytest.approx(np.linalg.norm(vertices[:, None] - vertices, axis=2).max())


def test_what_bop_cannot_hold_is_refused(client, tmp_path):
    for options, words in [
        ({"views": [{"objects": [{"index": 0, "joints": {"elbow": 1}}]}]}, "rigid"),
        ({"views": [{"objects": [{"index": 0, "transform": {"scale": 2}}]}]}, "rigid"),
        ({"camera": {"distortion": (0.1, 0, 0, 0)}}, "no distortion"),
        ({"id_mode": "per_node"}, "whole objects"),
    ]:
        with pytest.raises(offstage.InvalidJobError, match=words):
            client.write_dataset(ARM, tmp_path, "bop", size=16, **options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("layout", ["coco", "bop"])
def test_a_dataset_is_never_written_over(client, run, written, layout):
    folder = written(layout, "-q")

    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = files()
    assert "already there" in run("render", ARM, "-o", "a", f"--dataset={layout}", "--size=16x16", status=1).stderr
    with pytest.raises(offstage.FileAccessError, match="already there"):
        client.write_dataset(ARM, folder, layout, size=16)
    assert files() == before
