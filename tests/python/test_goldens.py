"""offstage check and offstage compare, on more than 8-bit colour."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from samples import png, write, write_gltf

CAMERA = {"width": 128, "height": 128, "eye": [0, 0, 5], "target": [0, 0, 0], "ortho_height": 4}


def write_case(folder, outputs, name="a", box=(), **fields):
    """An unlit box seen head-on, whose colour shows neither its distance nor its id."""
    objects = [{"shape": "box", "material": {"unlit": True}, **dict(box)}]
    outputs = [dict(zip(("kind", "format"), output.split("."), strict=False)) for output in outputs]
    write(folder / f"{name}.json", json.dumps({"objects": objects, "camera": CAMERA, "outputs": outputs, **fields}))


def named(ran, outcome):
    return [line[8:].split(":")[0] for line in ran.stdout.splitlines() if line.startswith(outcome)]


def test_compare_counts_in_the_levels_of_16_bits(run, tmp_path):
    for name, value in [("a", 0x1200), ("b", 0x1203), ("c", 0x1212)]:
        Image.fromarray(np.full((4, 4), value, np.uint16)).save(tmp_path / f"{name}.png")
    Image.new("L", (4, 4), 0x12).save(tmp_path / "narrow.png")
    assert "largest difference 3" in run("compare", "a.png", "b.png", "--difference=d.png", status=1).stdout
    assert Image.open(tmp_path / "d.png").getpixel((0, 0)) == (255, 0, 0, 255)
    run("compare", "a.png", "b.png", "--channel=3")
    run("compare", "a.png", "c.png", "--channel=300")
    assert "identical" in run("compare", "narrow.png", "c.png").stdout
    run("compare", "narrow.png", "a.png", status=1)
    run("compare", "narrow.png", "narrow.png", "--channel=300", status=2)


def test_compare_reads_arrays(run, tmp_path):
    depth = np.full((3, 5), 2, np.float32)
    arrays = {
        "a": depth,
        "near": depth * 1.0005,
        "nan": depth * np.nan,
        "ids": depth.astype(np.uint32),
        "f8": np.eye(3),
    }
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    write(tmp_path / "cut.npy", (tmp_path / "a.npy").read_bytes()[:-1])
    write(tmp_path / "cut.exr", b"v/1\x01")
    run("compare", "a.npy", "near.npy")
    run("compare", "a.npy", "near.npy", "--relative=0.0001", status=1)
    run("compare", "a.npy", "nan.npy", "--report=r.html", status=1)
    assert "whole numbers" in run("compare", "a.npy", "ids.npy", status=1).stdout
    for name in ("cut.npy", "cut.exr", "f8.npy"):
        assert f'cannot read the picture "{name}"' in run("compare", "a.npy", name, status=1).stderr


@pytest.mark.parametrize("format", ["npy", "png", "exr"])
def test_check_compares_every_output(run, tmp_path, format):
    outputs = ["color", f"depth.{format}", f"normal.{format}", f"id.{format}", "linear_color"]
    write_case(tmp_path, outputs)
    goldens = [f"a.depth.{format}", f"a.normal.{format}", f"a.id.{format}", "a.linear.npy"]
    assert named(run("check", ".", "--update"), "updated") == ["a", *goldens]
    run("render", "a.json", "-o", "out/a.png")
    assert all((tmp_path / name).read_bytes() == (tmp_path / "out" / name).read_bytes() for name in goldens)
    assert named(run("check", "."), "passed") == ["a", *goldens]

    write_case(tmp_path, outputs, box={"id": 2, "transform": {"translation": [0, 0, 0.003]}})
    assert named(run("check", ".", status=1), "FAILED") == [goldens[0], goldens[2]]
    assert (tmp_path / f"failures/{goldens[0]}.difference.png").exists()
    write_case(tmp_path, outputs, box={"transform": {"euler": [0, 1.5, 0]}}, look={"exposure": 0.01})
    assert {goldens[1], goldens[3]} <= set(named(run("check", ".", status=1), "FAILED"))
    run("check", ".", "--update")
    run("check", ".")


def test_one_wrong_id_fails_unless_the_check_file_allows_it(run, tmp_path):
    write_case(tmp_path, ["id"])
    run("check", ".", "--update")
    ids = np.load(tmp_path / "a.id.npy")
    ids[64, 64] += 1
    np.save(tmp_path / "a.id.npy", ids)
    assert named(run("check", ".", status=1), "FAILED") == ["a.id.npy"]
    write(tmp_path / "a.check.json", '{"outputs": {"id.npy": {"tolerance": {"failing_share": 0.001, "streak": 1}}}}')
    run("check", ".")


def test_a_folder_with_only_pictures_and_no_record_of_its_release_still_checks(client, run, tmp_path):
    write_case(tmp_path, [], turntable=2)
    run("check", ".", "--update")
    record = json.loads((tmp_path / "a-000000.check.json").read_text())
    assert record["made_by"].pop("release") == client.info().version
    write(tmp_path / "a-000000.check.json", json.dumps(record))
    record["made_by"]["release"] = "0.0.7"
    write(tmp_path / "a-000001.check.json", json.dumps(record))

    write_case(tmp_path, ["depth"], turntable=2)
    output = run("check", ".").stdout
    assert "a-000001.depth.npy has no golden" in output and "made by" not in output
    write_case(tmp_path, ["depth"], turntable=2, look={"exposure": -1})
    output = run("check", ".", status=1).stdout
    assert "a release that it does not record" in output
    assert f"made by Offstage 0.0.7, and this picture by Offstage {client.info().version}" in output


def test_goldens_whose_job_or_output_is_gone_are_orphans(run, tmp_path):
    write_case(tmp_path, ["depth", "id"])
    for name in ("gone", "broken"):
        write_case(tmp_path, ["depth"], name)
    write_gltf(tmp_path / "m.gltf", "texture.png")
    write(tmp_path / "texture.png", png("red"))
    write_case(tmp_path, [], "m", objects=[{"model": "m.gltf"}])
    assert named(run("check", ".", "--update"), "orphan") == []

    write_case(tmp_path, ["id"])
    (tmp_path / "gone.json").unlink()
    write(tmp_path / "adapters/warp/gone.png", png("red"))
    orphans = ["a.depth.npy", "gone.depth.npy", "gone.png", "adapters/warp/gone.png"]
    ran = run("check", ".", "--update", "--report=r.html", "--junit=j.xml")
    assert named(ran, "orphan") == orphans and "5 cases: 5 passed; 4 orphans" in ran.stdout
    skipped = ElementTree.parse(tmp_path / "j.xml").findall(".//testcase[skipped]")
    assert [case.get("name") for case in skipped] == orphans
    assert (tmp_path / "r.html").read_text().count('class="orphan"') == 4
    assert named(run("check", ".", "--only=m"), "orphan") == []
    write(tmp_path / "broken.json", "{")
    assert named(run("check", ".", status=1), "orphan") == orphans
    assert all((tmp_path / name).exists() for name in orphans)
