"""Driving a preview window, on a display of the test's own."""

import io
import shutil
import subprocess
import time

import numpy as np
import offstage
import pytest
from PIL import Image
from samples import ADAPTER, BOX, FRONT, SQUARE_OBJ, in_child


@pytest.fixture
def desktop(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "320x240x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(xvfb.stdout.readline())}")
            with offstage.Client.local(adapter=ADAPTER, arguments=["--checked"]) as client:
                yield client
        finally:
            xvfb.terminate()


def shown(window):
    return np.array(Image.open(io.BytesIO(window.picture(timeout=120))).convert("RGBA"))


def test_a_window_shows_what_a_render_gives(desktop):
    options = {"camera": FRONT, "look": {"background": "#204060"}}
    with desktop.preview(BOX, window={"title": "from Python"}, **options) as window:
        assert window.report.frames_presented > 0
        np.testing.assert_array_equal(shown(window), desktop.render(BOX, **options).color)

        for step in range(50):
            view = {"objects": [{"index": 0, "transform": {"translation": (step / 50, 0, 0)}}]}
            window.update(view)
        moved = desktop.render(BOX, views=[view], **options).color
        np.testing.assert_array_equal(shown(window), moved)

        window.update(camera={"fov": 200})
        with pytest.raises(offstage.InvalidJobError, match="fov is 200"):
            window.wait_until_shown(timeout=120)
        with pytest.raises(offstage.InvalidAssetError):
            window.load(b"glTF")
        np.testing.assert_array_equal(shown(window), moved)

        model = f"# previewed\n{SQUARE_OBJ}".encode()
        window.load(model, **options)
        window.update(camera={"eye": (3, 1, 4)})
        kept = window.keep_view(timeout=120)
        again = desktop.render(model, camera=kept.camera, look=options["look"]).color
        np.testing.assert_allclose(shown(window), again, atol=1)
        assert window.is_open
    assert not window.is_open

    with desktop.preview(BOX, size=32, window={"seconds": 0.1}) as window:
        window.wait(timeout=120)
        assert not window.is_open


def test_high_quality_refines_at_rest_and_gives_way_to_a_change(desktop):
    def wait_for_samples(window, enough):
        deadline = time.monotonic() + 120
        while window.report.samples < enough:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    with desktop.preview(BOX, size=32, look={"quality": "HIGH", "samples": 20}) as window:
        wait_for_samples(window, 20)
        assert window.report.samples == 20
        assert window.report.frames_presented >= 4  # Standard quality, and then 2, 8 and 20 samples.

        window.update(look={"samples": 1_000_000})
        wait_for_samples(window, 128)
        window.update(look={"quality": "STANDARD"})
        window.wait_until_shown(timeout=60)
        assert window.report.samples == 0


def test_a_server_with_no_display_says_so(client):
    with pytest.raises(offstage.NoDisplayError):
        client.preview(BOX, size=32)


def test_a_window_raises_after_a_fork_and_stays_open_for_its_owner(desktop):
    with desktop.preview(BOX, size=32) as window:
        assert "after a fork" in str(in_child(window.picture))
        assert in_child(window.close) is None
        assert shown(window).shape == (32, 32, 4)
