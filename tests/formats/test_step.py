"""STEP files that write_step.cpp makes."""

import numpy as np
import offstage
import pytest
from samples import FRONT
from views import boxes, front, rgb

PARTS = [("bäll", (8, 8, 16, 16)), ("bäll", (40, 8, 16, 16)), ("plate", (8, 48, 48, 8))]


def test_an_assembly_has_its_parts_names_colours_units_and_z_up(client, write_step):
    model = write_step("My Part.STP")
    frame = front(client, model)
    assert boxes(frame) == PARTS and not frame.warnings
    assert (rgb(frame, 16, 16), rgb(frame, 32, 52)) == ((51, 102, 153), (255, 0, 0))
    assert rgb(front(client, model, up="y"), 32, 32) == (0, 0, 255)


def test_inches_are_believed_unless_the_job_says_otherwise(client, write_step):
    model = write_step(unit="INCH")
    assert boxes(front(client, model, {**FRONT, "eye": (0, 0, 127), "ortho_height": 4 * 25.4})) == PARTS
    assert boxes(front(client, model, units="millimeters")) == PARTS


def test_a_ball_is_round_to_a_pixel_in_2048(client, write_step):
    camera = {"width": 256, "height": 256, "eye": (1, 1, 5), "target": (1, 1, 0), "ortho_height": 1}
    frame = front(client, write_step(), camera)
    y, x = (np.mgrid[:256, :256] - 127.5) / 256
    points = np.stack([x, -y, 5 - frame.depth], -1)[frame.depth > 0]
    assert len(points) > 51000
    assert np.abs(np.linalg.norm(points, axis=1) - 0.5).max() < 1 / 2048
    assert np.abs(frame.normal[frame.depth > 0] - 2 * points).max() < 0.01


def test_a_file_as_windows_saves_it_opens_and_a_cut_one_is_refused(client, write_step):
    model = write_step()
    whole = model.read_bytes()
    model.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    assert boxes(front(client, model)) == PARTS
    model.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(offstage.InvalidAssetError, match="STEP file is damaged or truncated"):
        front(client, model)
