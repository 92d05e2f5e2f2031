"""The package as users install it, and the examples as they run them."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from samples import ROOT, SQUARE_OBJ, eventually, write
from servers import Server

EXAMPLES = ROOT / "client/python/examples"


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=600, **options)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The part of the repository that the package is built from, with nothing generated."""
    folder = tmp_path_factory.mktemp("checkout")
    for part in ("proto", "client/python"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("*_pb2.*", "__pycache__"))
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *command], check=True)
    return folder


@pytest.mark.parametrize("source", ["{}/client/python", "git+file://{}#subdirectory=client/python"])
def test_pip_installs_it_and_three_lines_render(checkout, tmp_path, client, source):
    site = tmp_path / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    result = python("-m", "pip", "install", *offline, "--target", site, source.format(checkout))
    assert result.returncode == 0, result.stderr
    for file in ("py.typed", "v1/job_pb2.pyi", f"../offstage-{client.info().version}.dist-info"):
        assert (site / "offstage" / file).exists()

    write(tmp_path / "a.obj", SQUARE_OBJ)
    script = "import offstage\nframe = offstage.render('a.obj', size=32)\nframe.save('a.png')\nprint(offstage.__file__)"
    result = python("-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)})
    assert (result.stdout, result.stderr) == (f"{site}/offstage/__init__.py\n", "")
    assert Image.open(tmp_path / "a.png").getpixel((16, 16))[3] == 255


def test_a_private_server_ends_when_its_program_is_killed():
    script = (
        "import offstage, os\nc = offstage.Client.local()\nprint(c.server.pid, flush=True)\nos.kill(os.getpid(), 9)"
    )
    status = Path(f"/proc/{int(python('-c', script).stdout)}/status")

    def ended():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    eventually(ended)


@pytest.fixture(scope="module")
def server():
    with Server("--checked") as server:
        yield server


def test_thumbnails_carry_on_past_a_bad_model(server, tmp_path):
    write(tmp_path / "in/sub é/square.OBJ", SQUARE_OBJ)
    write(tmp_path / "in/bad.glb", b"glTF")
    shutil.copy(ROOT / "examples/gallery/sprout.glb", tmp_path / "in")
    result = python(EXAMPLES / "thumbnails.py", "in", "out", "--size=48", "--server", server.address, cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("INVALID_ASSET: in/bad.glb")
    assert result.stdout.startswith("2 of 3")
    pictures = sorted((tmp_path / "out").rglob("*.png"))
    assert [path.name for path in pictures] == ["sprout.glb.png", "square.OBJ.png"]
    for path in pictures:
        alpha = np.array(Image.open(path))[..., 3]
        assert alpha.shape == (48, 48)
        assert 0.03 < np.mean(alpha == 255) < 0.8


def test_thumbnails_look_for_the_endings_that_the_command_does(run, tmp_path):
    endings = run("render", ".", "-o", "out/", status=1).stderr.partition("ends in ")[2].strip().split(", ")
    assert ".glb" in endings
    assert runpy.run_path(EXAMPLES / "thumbnails.py")["MODELS"] == set(endings)


def test_the_coco_datasets_boxes_fit_its_masks(server, tmp_path):
    result = python(EXAMPLES / "coco_dataset.py", tmp_path, "--size", "64", "48", "--server", server.address)
    assert (result.returncode, result.stderr) == (0, "")
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert len({(tmp_path / image["file_name"]).read_bytes() for image in coco["images"]}) == 200
    assert len(coco["annotations"]) > 600
    categories = {category["id"]: category["name"] for category in coco["categories"]}
    for annotation in coco["annotations"]:
        ids = np.array(Image.open(tmp_path / f"ids/{annotation['image_id'] - 1:06}.png"))
        rows, columns = np.nonzero(ids == annotation["instance_id"])
        assert annotation["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]
        assert annotation["area"] == len(rows)
        shape = ("box", "sphere", "cylinder")[(annotation["instance_id"] - 1) // 2]
        assert categories[annotation["category_id"]] == shape
