"""The cases in tests/client/named_files.json, which the C++ client must pass too."""

import hashlib
import json
import re
import zipfile

import offstage
import pytest
from offstage._assets import Uploads
from PIL import Image
from samples import ROOT, SQUARE_OBJ, middle, png, write, write_gltf

CASES = json.loads((ROOT / "tests/client/named_files.json").read_text())["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_case_sends_what_it_should(tmp_path, case):
    for name, text in case["files"].items():
        write(tmp_path / name, text)
    for name, text in case.get("utf16", {}).items():
        write(tmp_path / name, text.encode("utf-16"))
    model = tmp_path / case["model"]
    for number in range(case.get("filler", 0)):
        model.with_name(str(number)).touch()
    for name, target in case.get("links", {}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(target)
    job = offstage.RenderJob(objects=[{"model": str(model)}])
    readable = [tmp_path / folder for folder in case.get("allow_read", [])]
    if "refused" in case:
        with pytest.raises(offstage.FileAccessError, match=re.escape(f'"{case["refused"]}" leads outside')):
            Uploads(job, [], readable)
        return
    Uploads(job, [], readable)
    assert {name: file.sha256 for name, file in job.assets[str(model)].files.items()} == {
        name: hashlib.sha256((tmp_path / file).read_bytes()).hexdigest() for name, file in case["sent"].items()
    }


@pytest.mark.parametrize("model", ["a.obj", "a.gltf"])
def test_import_finds_a_stale_path_under_the_name_that_was_sent(client, run, tmp_path, model):
    write(tmp_path / "maps/deep/t.png", png("lime"))
    write(tmp_path / "a.obj", "mtllib a.mtl\nusemtl a\n" + SQUARE_OBJ)
    write(tmp_path / "a.mtl", "newmtl a\nKd 1 1 1\nmap_Kd C:\\Users\\b\\t.png\n")
    write_gltf(tmp_path / "a.gltf", "C:\\Users\\b\\t.png")
    objects = [{"model": str(tmp_path / model), "material": {"unlit": True}}]
    assert middle(client, objects) == (0, 255, 0, 255)
    write(tmp_path / "job.json", json.dumps({"objects": objects}))
    run("render", "job.json", "-o", "out.png", "--size=16x16", "--tonemap=none")
    assert Image.open(tmp_path / "out.png").getpixel((8, 8)) == (0, 255, 0, 255)


def test_a_stored_zip_may_name_a_file_above_its_model(client, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_STORED) as archive:
        archive.writestr("sub/a.obj", "# a\nmtllib ../x.mtl\nusemtl a\n" + SQUARE_OBJ)
        archive.writestr("x.mtl", "newmtl a\nKd 0 0 1\n")
    assert middle(client, [{"model": tmp_path / "a.zip", "material": {"unlit": True}}]) == (0, 0, 255, 255)
