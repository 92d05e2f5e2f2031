"""The path tracer's settings, as a job gives them, its progress and its memory."""

import os
import re
from pathlib import Path

import numpy as np
import offstage
import pytest

CARD = {
    "objects": [
        {"shape": "BOX", "size": (4, 4, 0.001), "transform": {"translation": (2, 0, 0)}, "material": {"unlit": True}}
    ]
}
CAMERA = {"width": 64, "height": 8, "eye": (0, 0, 2), "target": (0, 0, 0), "fov": 4}


def blurred_pixels(client, **lens):
    frame = client.render(CARD, camera={**CAMERA, **lens}, look={"quality": "HIGH", "samples": 256, "denoise": False})
    return np.count_nonzero((frame.color[4, :, 3] > 0) & (frame.color[4, :, 3] < 255))


def test_the_aperture_is_that_of_a_full_frame_camera_focused_on_the_target(client):
    focal_pixels = 4 / np.tan(np.radians(2))
    diameter = 0.024 * focal_pixels / 8 / 2
    assert blurred_pixels(client, aperture=2) <= 2
    assert blurred_pixels(client, aperture=2, focus=1) == pytest.approx(diameter * (1 - 1 / 2) * focal_pixels, abs=1.5)


def test_its_settings_warn_at_standard_quality(client):
    with pytest.warns(offstage.OffstageWarning, match="do nothing at standard quality"):
        client.render(CARD, camera=CAMERA, look={"samples": 4})


def test_a_slow_frame_reports_its_progress_and_can_be_given_up(client):
    shares = []

    def note(share):
        shares.append(share)
        if len(shares) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.render(CARD, size=512, look={"quality": "HIGH", "samples": 1_000_000}, on_progress=note)
    assert 0 < shares[0] < shares[1] < shares[2] < 1
    assert client.render(CARD, camera=CAMERA, timeout=60).color[4, 63, 3] == 255


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer holds on to what is freed")
def test_a_server_does_not_grow_with_each_traced_frame():
    """A driver that compiles the tracer for each dispatch keeps several megabytes of each, here over 200 in all."""
    with offstage.Client.local(adapter="software") as client:

        def mebibytes_after(frames):
            for _ in range(frames):
                client.render(CARD, camera=CAMERA, look={"quality": "HIGH", "samples": 256}, lights=[{}])
            return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{client.server.pid}/status").read_text())[1]) >> 10

        warm = mebibytes_after(3)
        assert mebibytes_after(12) - warm < 48
