"""Values that a 16-bit PNG cannot hold, as both clients' users meet them."""

import json
import os

import offstage
import pytest
from samples import BOX, FRONT, write

FAR = {**FRONT, "eye": (0, 0, 100.5)}


def test_an_id_above_65535_is_refused_as_png(client, run, tmp_path):
    def box(id):
        return [{"shape": "box", "id": id}]

    assert client.render(box(65535), camera=FRONT, outputs="id.png").id[32, 32] == 65535
    assert client.render(box(65536), camera=FRONT, outputs="id").id[32, 32] == 65536
    frames = client.info().counters.frames
    with pytest.raises(offstage.InvalidJobError, match="ids up to 65535"):
        client.render(box(65536), camera=FRONT, outputs="id.png")
    write(tmp_path / "job.json", json.dumps({"objects": box(65536)}))
    assert "ids up to 65535" in run("render", "job.json", "-o", "a.png", "--outputs=id:png", status=1).stderr
    assert client.info().counters.frames == frames
    assert os.listdir(tmp_path) == ["job.json"]


def test_depth_beyond_a_pngs_range_fails_and_names_a_scale_that_fits(client, run, tmp_path):
    with pytest.raises(offstage.InvalidJobError, match=r"set depth_scale \(--depth-scale\) to 100,"):
        client.render(BOX, camera=FAR, outputs="depth.png")
    scaled = [{"kind": "depth", "format": "png", "depth_scale": 100}]
    assert client.render(BOX, camera=FAR, outputs=scaled).depth[32, 32] == 100

    write(tmp_path / "job.json", json.dumps({"objects": BOX, "camera": FAR}))
    command = ["render", "job.json", "-o", "a.png", "--outputs=depth:png"]
    assert "(--depth-scale) to 100," in run(*command, status=1).stderr
    assert os.listdir(tmp_path) == ["job.json"]
    assert run(*command, "--depth-scale=100", "-q").stderr == ""
    for own_choice in ("--depth-scale=1000", "--far=200"):
        assert "written as 0" in run(*command, own_choice).stderr
