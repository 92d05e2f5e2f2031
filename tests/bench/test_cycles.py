"""What tools/cycles works out, and the scenes that it makes. Blender is not installed for this."""

import sys
from pathlib import Path

import numpy as np
import offstage
import pytest

ROOT = Path(__file__).parents[2]
sys.path[:0] = [str(ROOT / "tools/lib"), str(ROOT / "examples")]

from cycles.__main__ import job_of  # noqa: E402
from cycles.measure import Run, mean_error  # noqa: E402
from cycles.scenes import SCENES  # noqa: E402


def test_the_error_is_a_share_of_the_covered_light_and_forgives_noise_within_a_block():
    reference = np.full((2, 4, 3), 2, np.float32)
    ours = reference + np.array([[0.1, 0.1, 9, 9], [1.1, -0.9, 9, 9]], np.float32)[..., None]
    covered = np.array([[True, False, False, False], [False] * 4])
    assert mean_error(ours, reference, covered) == pytest.approx(0.05)


def test_twice_the_noise_costs_four_times_the_time():
    right = np.ones((2, 2, 3), np.float32)
    assert Run(right + 0.2, right, 1).cost == pytest.approx(Run(right + 0.1, right, 4).cost, rel=1e-4)


def test_the_rooms_enclose_the_camera(tmp_path):
    rooms = [scene for scene in SCENES if scene.eye and not scene.intensity]
    assert rooms
    with offstage.Client.local(adapter="software") as client:
        for scene in rooms:
            job = {**job_of(scene, tmp_path, 16), "outputs": [{"kind": "ID"}]}
            assert client.render(job).id.all()
