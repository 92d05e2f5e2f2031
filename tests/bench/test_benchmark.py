import json
import math
from pathlib import Path

import numpy as np
import pytest
from benchmark import cameras, glb, pictures, report, worker
from benchmark.figures import BATCH, SINGLE, Cost, Rate, Result, Run, Start, summarise
from benchmark.renderers import open_renderer
from benchmark.renderers.peers import overlapped
from benchmark.targets import judge
from benchmark.task import FOV, Batch, BenchmarkError, Identity, Setup, Shot, Timing
from PIL import Image

CUBE = np.array([(x, y, z) for x in (0.0, 1.0) for y in (0.0, 1.0) for z in (0.0, 1.0)])


def rate(per_second, share=None):
    return Rate(per_second, [per_second], 10, 1, 2, 1000 / per_second, 0, {}, share)


def run_of(software, **results):
    return Run(2, "generated", {"offstage": Identity("1", "adapter", software)}, results)


def verdicts(run):
    return {v.target: (v.against, v.wanted, round(v.measured, 3), v.met) for v in judge(run)}


def test_figures_are_medians_of_rounds_and_percentiles_of_frames():
    stages = {"direct": 600, "compute": 200}
    rounds = [Timing([step * n for n in (1, 2, 3, 4)], stages, 8000, 2 * step) for step in (0.25, 0.5, 5)]
    figures = summarise(rounds, software=True)
    assert (figures.per_second, figures.frames, figures.median_ms, figures.p99_ms) == (2, 12, 500, 5000)
    assert (figures.cpu_ms, figures.png_kilobytes, figures.stages_ms["direct"]) == (250, 2, 150)
    assert figures.gpu_share == pytest.approx(0.4)
    assert summarise(rounds, software=False).gpu_share == pytest.approx(0.3)
    assert summarise([Timing([1.0])], software=True).gpu_share is None


def test_each_mode_is_judged_against_its_own_fastest_peer_and_its_adapters_target():
    turntable = {
        "offstage": Result({"png": rate(28), "pixels": rate(900)}),
        "offstage-default": Result({"png": rate(25), "pixels": rate(45)}),
        "f3d": Result({"png": rate(10), "pixels": rate(11)}),
        "pyrender": Result({"png": rate(8), "pixels": rate(30)}),
    }
    start = {"offstage-default": Result(start=Start(2, [2], 1)), "f3d": Result(start=Start(6, [6], 9))}
    assert verdicts(run_of(True, turntable=turntable, start=start)) == {
        "turntable, png": ("f3d", 2, 2.5, True),
        "turntable, pixels": ("pyrender", 2, 1.5, False),
        "turntable, png, no occlusion": ("f3d", 3, 2.8, False),
        "start to first PNG": ("f3d", 2, 3, True),
    }
    assert verdicts(run_of(False, turntable=turntable)) == {
        "turntable, png, frames": ("", 2000, 25, False),
        "turntable, pixels": ("pyrender", 15, 1.5, False),
        "turntable, pixels, frames": ("", 1000, 45, False),
    }


def test_the_first_batch_has_a_target_only_on_a_software_adapter():
    starts = {"offstage-default": Result(start=Start(8, [8], 1)), "pyrender": Result(start=Start(4, [4], 1))}
    results = {"first-batch": starts}
    assert verdicts(run_of(True, **results)) == {"thumbnails, first batch": ("pyrender", 2, 0.5, False)}
    assert verdicts(run_of(False, **results)) == {}


def test_growth_is_reported_as_ratios():
    run = run_of(True)
    run.growth["lights"] = [Cost(100, 0.5, 0.02, 400), Cost(1000, 1, 0.18, 440)]
    row = "| 100 to 1,000 lights | 500 to 1000 (2.0x) | 20.0 to 180 (9.0x) | 400 to 440 (1.1x) |"
    assert row in report.as_markdown(run)
    assert json.loads(report.as_json(run))["growth"]["lights"][1]["peak_megabytes"] == 440


def test_one_view_of_a_robot_is_judged_against_pybullet_and_a_batch_against_the_fastest():
    robots = {
        "offstage-default": Result({SINGLE: rate(30), BATCH: rate(60)}),
        "pybullet": Result({SINGLE: rate(20), BATCH: rate(20)}),
        "mujoco": Result({SINGLE: rate(40), BATCH: rate(40)}),
    }
    assert verdicts(run_of(True, robots=robots)) == {
        "robots, one at a time": ("pybullet", 1, 1.5, True),
        "robots, batches": ("mujoco", 2, 1.5, False),
    }


def test_a_tie_is_not_ahead_and_no_peer_means_no_verdict():
    run = run_of(
        True,
        robots={"offstage-default": Result({SINGLE: rate(5)}), "pybullet": Result({SINGLE: rate(5)})},
        thumbnails={"offstage-default": Result({"png": rate(5)})},
    )
    assert verdicts(run) == {"robots, one at a time": ("pybullet", 1, 1, False)}
    assert "| robots, one at a time | pybullet | 1.00x  | 1.00x    | MISSED |" in report.as_markdown(run)
    assert json.loads(report.as_json(run))["targets"][0]["met"] is False


@pytest.mark.parametrize(
    ("vulkan", "opengl", "same"),
    [
        ("llvmpipe (LLVM 15.0.6, 256 bits)", "llvmpipe (LLVM 15.0.6, 256 bits)", True),
        ("NVIDIA H100 80GB HBM3", "NVIDIA H100 80GB HBM3/PCIe/SSE2", True),
        ("AMD Radeon RX 6800 (RADV NAVI21)", "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6)", True),
        ("Intel(R) UHD Graphics 620 (KBL GT2)", "Mesa Intel(R) UHD Graphics 620 (KBL GT2)", True),
        ("NVIDIA H200", "llvmpipe (LLVM 15.0.6, 256 bits)", False),
        ("NVIDIA H200", "NVIDIA H100 80GB HBM3/PCIe/SSE2", False),
    ],
)
def test_adapters_are_matched_across_apis(vulkan, opengl, same):
    assert Identity("", vulkan, False).shares_adapter_with(Identity("", opengl, False)) == same


@pytest.mark.parametrize("aspect", [1, 4 / 3])
def test_an_orbit_shows_every_point_and_reaches_the_margin(aspect):
    points = CUBE * (3, 1, 2) + 5
    reach = 0
    for camera in cameras.fit(points, aspect, 12).cameras(12):
        x, y, z, _ = np.linalg.inv(cameras.world_from_camera(camera)) @ np.column_stack([points, np.ones(8)]).T
        assert (z < 0).all()
        reach = max(reach, (np.maximum(abs(x) / aspect, abs(y)) / -z).max() / math.tan(math.radians(FOV / 2)))
    assert reach == pytest.approx(1 - 2 * cameras.MARGIN)


def test_overlapped_work_keeps_its_order():
    assert list(overlapped(lambda n: n * n, range(100))) == [n * n for n in range(100)]


def test_outlines_are_compared_and_an_empty_picture_is_refused(tmp_path):
    for name, columns in (("a", 8), ("b", 6), ("empty", 0)):
        pixels = np.zeros((10, 10, 4), np.uint8)
        pixels[:, :columns] = 255
        (tmp_path / name).mkdir()
        Image.fromarray(pixels).save(tmp_path / name / "00-color.png")
    assert pictures.outline_match(tmp_path / "b", tmp_path / "a") == 0.75
    with pytest.raises(BenchmarkError, match="is empty"):
        pictures.outline_match(tmp_path / "empty", tmp_path / "a")


def write_square(folder: Path) -> Path:
    """A green unit square that faces +Z, in two buffers and a picture."""
    (folder / "indices.bin").write_bytes(bytes([0, 1, 2, 2, 1, 3]))
    (folder / "the corners.bin").write_bytes(np.float32([0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, *[0] * 8]).tobytes())
    Image.new("RGB", (2, 2), (0, 255, 0)).save(folder / "green.png")
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 1, "TEXCOORD_0": 2}, "indices": 0, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "green.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5121, "count": 6, "type": "SCALAR"},
            {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 2, "componentType": 5126, "count": 4, "type": "VEC2"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 6},
            {"buffer": 1, "byteLength": 48},
            {"buffer": 1, "byteOffset": 48, "byteLength": 32},
        ],
        "buffers": [{"uri": "indices.bin", "byteLength": 6}, {"uri": "the%20corners.bin", "byteLength": 80}],
    }
    (folder / "square.gltf").write_text(json.dumps(document))
    return folder / "square.gltf"


def test_stamped_copies_differ_as_files_and_offstage_draws_them_alike_in_both_modes(tmp_path):
    models = [write_square(tmp_path), tmp_path / "one.glb", tmp_path / "two.glb"]
    models[1].write_bytes(glb.stamped(models[0], "one"))
    models[2].write_bytes(glb.stamped(models[1], "two"))
    assert models[1].read_bytes() != models[2].read_bytes()

    Image.new("RGB", (8, 4), "white").save(tmp_path / "sky.png")
    setup = Setup("offstage", 64, 48, tmp_path / "sky.png", ground_truth=True, server_arguments=("--no-disk-cache",))
    renderer = open_renderer(setup)
    [camera] = cameras.fit(CUBE * (1, 1, 0), 64 / 48, 1).cameras(1)
    shots = [Shot(model, camera) for model in models]
    timing = worker.run(renderer, Batch(shots, png=True, keep=tmp_path))
    assert len(timing.arrivals) == 3 and timing.stages["direct"] > 0

    original = np.asarray(Image.open(tmp_path / "00-color.png"))
    red, green, _, alpha = original[24, 32]
    assert green > 200 > red and alpha == 255
    for frame in renderer.render(shots, png=False):
        assert np.array_equal(frame.arrays["color"], original)
        assert frame.arrays["id"][24, 32] == 1
        assert frame.arrays["depth"][24, 32] == pytest.approx(math.dist(camera.eye, camera.target), rel=0.02)
