"""The worked example of docs/shop.md."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
from goods import box, pixels, video_frames
from samples import ROOT
from servers import PROGRAM


def test_from_uploads_to_a_catalogue(tmp_path):
    script = re.search("```sh\n(.*?)```", (ROOT / "docs/shop.md").read_text(), re.DOTALL)[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-c", script], cwd=tmp_path, env={**os.environ, "PATH": path}, capture_output=True)

    shop = tmp_path / "shop"
    catalogue = {Path(entry["model"]).stem: entry for entry in json.loads((shop / "catalogue.json").read_text())}
    assert {name: entry["ok"] for name, entry in catalogue.items()} == {
        "armchair": False,
        "sofa": True,
        "stool": True,
        "table": True,
    }
    pictures = {path.stem: pixels(path, "RGB") for path in shop.glob("*.jpg")}
    assert pictures.keys() == {"sofa-linen", "sofa-moss", "sofa-navy", "stool-default", "table-default"}
    assert pictures["sofa-linen"].mean() > pictures["sofa-moss"].mean() > pictures["sofa-navy"].mean()
    for picture in pictures.values():
        assert min(picture[[0, -1]].min(), picture[:, [0, -1]].min()) >= 253

    def pixels_a_metre(name, mask):
        left, _, right, _ = box(mask)
        bounds = catalogue[name]["bounds"]
        return (right - left) / (bounds["max"][0] - bounds["min"][0])

    seat = np.ptp(pictures["stool-default"], axis=2) > 60
    top = pictures["table-default"][:200].min(axis=2) < 245
    assert 0.9 < pixels_a_metre("stool", seat) / pixels_a_metre("table", top) < 1.1

    videos = {path.stem: video_frames(path) for path in shop.glob("*.mp4")}
    assert {name: len(frames) for name, frames in videos.items()} == {"sofa": 48, "stool": 48, "table": 48}
    assert np.abs(videos["sofa"][0] - videos["sofa"][24]).mean() > 1
