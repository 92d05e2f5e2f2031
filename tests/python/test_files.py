"""Which files the client finds and sends, and which it refuses to read."""

import hashlib
import socket
import struct
import zipfile

import numpy as np
import offstage
import pytest
from samples import BOX, CORNERS, FRONT, SQUARE, SQUARE_OBJ, middle, png, write, write_gltf

RED, GREEN = (255, 0, 0, 255), (0, 255, 0, 255)


def test_a_gltf_travels_with_its_files_and_an_edit_is_seen(client, tmp_path):
    model = write_gltf(tmp_path / "a.gltf", "Maps/caf%C3%A9%201.PNG")
    texture = write(tmp_path / "maps" / "CAFE\u0301 1.png", png("red"))
    assert middle(client, model) == RED
    before = client.info().counters.uploads
    assert middle(client, model) == RED
    write(texture, png("lime"))
    assert middle(client, model) == GREEN
    assert client.info().counters.uploads - before == 1


def test_a_missing_texture_is_an_error_unless_a_stand_in_is_asked_for(client, tmp_path):
    model = write_gltf(tmp_path / "a.gltf", "lost.png")
    with pytest.raises(offstage.MissingAssetError, match=r"lost\.png"):
        middle(client, model)
    with pytest.warns(offstage.OffstageWarning, match=r"lost\.png"):
        assert middle(client, model, placeholder_textures=True)[3] == 255


@pytest.mark.parametrize("uri", ["../shared/t.png", "%2E%2E/shared/t.png", "link.png", "{folder}/shared/t.png"])
def test_files_outside_the_models_folder_need_permission(client, tmp_path, uri):
    texture = write(tmp_path / "shared" / "t.png", png("red"))
    model = write_gltf(tmp_path / "model" / "a.gltf", uri.format(folder=tmp_path))
    model.with_name("link.png").symlink_to(texture)
    with pytest.raises(offstage.FileAccessError, match="allow_read"):
        middle(client, model)
    with offstage.Client(client.address, allow_read=texture.parent) as permitted:
        assert middle(permitted, model) == RED


def test_the_server_follows_no_path_or_url_in_a_model(client, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        texture = write(tmp_path / "t.png", png("red"))
        for uri in (str(texture), texture.as_uri(), f"http://127.0.0.1:{listener.getsockname()[1]}/t.png"):
            model = write_gltf(tmp_path / "a.gltf", uri)
            asset = {"data": model.read_bytes(), "files": {"a.bin": model.with_suffix(".bin").read_bytes()}}
            with pytest.raises(offstage.AssetError, match=r"t\.png"):
                middle(client, "a", assets={"a": asset})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "statement", ["map_Kd 2 coats.png", "map_Kd -mm 0 1 -clamp on 2 coats.png", "map_Kd -s 1 1 1 C:\\old\\2 COATS.png"]
)
def test_an_obj_brings_its_materials_loose_or_zipped(client, tmp_path, statement):
    files = {
        "scan é.obj": "\ufeffmtllib my materials.mtl\r\nusemtl paint\r\n" + SQUARE_OBJ.replace("\n", "\r\n"),
        "my materials.mtl": f"newmtl paint\r\n\tKd 1 1 1\r\n\t{statement}\r\n",
        "2 coats.png": png("lime"),
    }
    with zipfile.ZipFile(tmp_path / "scan.zip", "w") as archive:
        for name, content in files.items():
            archive.write(write(tmp_path / name, content), f"scan/{name}")
    for model in ("scan é.obj", "scan.zip"):
        assert middle(client, [{"model": tmp_path / model, "material": {"unlit": True}}]) == GREEN


def test_a_models_name_cannot_change_what_another_job_draws(client):
    files = {"skin.mtl": b"newmtl skin\nKd 0 0 1\n"}
    asset = {"data": ("mtllib skin.mtl\nusemtl skin\n" + SQUARE_OBJ).encode(), "files": files}
    # Named so, it is read as its own material library.
    with pytest.warns(offstage.OffstageWarning, match="is empty"):
        hidden = middle(client, "skin.mtl", assets={"skin.mtl": asset})
    red, _, blue, _ = honest = middle(client, "square.obj", assets={"square.obj": asset})
    assert honest != hidden and blue > 2 * red


def test_stl_and_ply_load_with_stated_units_and_up_axis(client, tmp_path):
    corners = [(1000 * x, 0, 1000 * y) for x, y, _ in CORNERS]  # Millimetres, with +Z up.
    stl = bytes(80) + struct.pack("<I", 2)
    for a, b, c in [(0, 1, 2), (0, 2, 3)]:
        stl += struct.pack("<12fH", 0, -1, 0, *corners[a], *corners[b], *corners[c], 0)
    ply = "ply\nformat ascii 1.0\nelement vertex 4\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    ply += "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
    ply += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    ply += "".join(f"{x} {y} {z} 255 0 0\n" for x, y, z in corners) + "4 0 1 2 3\n"
    for model in (write(tmp_path / "a.stl", stl), write(tmp_path / "a.ply", ply)):
        objects = [{"model": model, "units": "millimeters", "up": "z", "material": {"unlit": True}}]
        assert client.render(objects, camera=FRONT, outputs="id").ids[0].box == SQUARE
    assert middle(client, objects) == RED


def test_a_file_larger_than_a_message_is_sent_once(client, tmp_path):
    model = write(tmp_path / "large.obj", SQUARE_OBJ + f"# {'x' * 77}\n" * 70_000)
    before = client.info().counters.uploaded_bytes
    by_hash = {"a": {"sha256": hashlib.sha256(model.read_bytes()).hexdigest()}}
    with pytest.raises(offstage.MissingAssetError):
        middle(client, "a", assets=by_hash)
    assert middle(client, model) == middle(client, model.read_bytes()) == middle(client, "a", assets=by_hash)
    assert client.info().counters.uploaded_bytes - before == model.stat().st_size


def test_later_views_may_name_environments_that_were_announced(client, tmp_path):
    sky = write(tmp_path / "sky.png", png("lime"))
    options = {"camera": FRONT, "look": {"tonemap": "none"}, "environment": {"skybox": True}}
    with client.session(BOX, environments=[sky], **options) as session:
        np.testing.assert_allclose(session.render(environment=sky).color[0, 0], GREEN, atol=1)
        with pytest.raises(offstage.MissingAssetError, match=r"other\.png"):
            session.render(environment="other.png")
