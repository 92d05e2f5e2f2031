"""What tools/fidelity works out."""

import json

import pytest
from fidelity.measure import Score, distance, score, standings, thumbnail
from fidelity.scenarios import read_scenarios
from PIL import Image


def flat(level, alpha=255):
    return thumbnail(Image.new("RGBA", (512, 256), (level, level, level, alpha)), 2)


def left_half(level, hidden=0):
    picture = Image.new("RGBA", (768, 384), (hidden, hidden, hidden, 0))
    picture.paste((level, level, level, 255), (0, 0, 384, 384))
    return thumbnail(picture, 2)


def test_distance_counts_only_covered_pixels():
    assert distance(left_half(100), left_half(110, hidden=255)) == pytest.approx(10)
    assert distance(flat(0, alpha=0), flat(255, alpha=0)) == 0


def test_what_one_picture_leaves_uncovered_is_grey():
    assert distance(left_half(28), flat(28)) == pytest.approx(50)
    assert distance(flat(28), left_half(28)) == pytest.approx(50)
    assert distance(flat(228, alpha=51), flat(128)) == pytest.approx(20)


def test_the_truth_is_the_median_of_three_path_tracers():
    references = {"blender-cycles": flat(100), "stellar": flat(104), "filament": flat(90)}
    assert score(flat(107), references).traced is None
    result = score(flat(107), references | {"vray": flat(250)})
    assert result.traced == pytest.approx(3)
    assert result.peers == {"filament": pytest.approx(14)}


@pytest.mark.parametrize(
    ("levels", "allowed"),
    [
        ({"filament": 100, "babylon": 99}, 8),
        ({"filament": 100}, 8),
        ({"filament": 100, "babylon": 70, "stellar": 98}, 28),
        ({"filament": 100, "babylon": 99, "stellar": 10}, 8),
        ({"stellar": 100}, 20),
    ],
)
def test_agreement(levels, allowed):
    references = {name: flat(level) for name, level in levels.items()}
    assert score(flat(100 + allowed), references).agrees
    assert not score(flat(101 + allowed), references).agrees


def test_each_renderer_is_compared_on_its_own_scenarios():
    scores = [Score(0, 8, 2, {"filament": 4, "babylon": 9}), Score(0, 8, 6, {"filament": 8}), Score(0, 8, None, {})]
    rows = [(row.peer, row.scenarios, row.theirs, row.ours) for row in standings(scores)]
    assert rows == [("filament", 2, 6, 4), ("babylon", 1, 9, 2)]


def test_a_scenario_becomes_a_job(tmp_path):
    entry = {"name": "a", "model": "a.glb", "environment": "e.hdr", "skybox": True, "references": {"vray": "v.webp"}}
    entry |= {"width": 60, "height": 30, "verticalFov": 45, "orbit": {"theta": 1, "phi": 2, "radius": 3}}
    entry |= {"target": {"z": 6, "y": 5, "x": 4}}
    (tmp_path / "scenarios.json").write_text(json.dumps([entry]))
    [scenario] = read_scenarios(tmp_path, "high")
    assert (scenario.aspect, scenario.references) == (2, {"vray": tmp_path / "v.webp"})
    assert scenario.job["camera"]["orbit"] == {"theta": 1, "phi": 2, "distance": 3}
    assert scenario.job["camera"]["target"] == [4, 5, 6]
    assert scenario.job["look"] == {"tonemap": "ACES", "quality": "high"}
