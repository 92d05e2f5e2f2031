"""A model's own lights, the built-in environments, and pictures as backgrounds."""

import numpy as np
import offstage
import pytest
from goods import FRONT_OPTIONS, pixels, write_pair
from PIL import Image
from samples import BOX, FRONT, ROOT

DARK = {"environment": {"intensity": 0}}


def test_a_models_lights_can_be_off(client):
    model = ROOT / "examples/gallery/lights.glb"
    on, off = (client.render(model, size=32, model_lights=state, **DARK).color[..., :3] for state in ("on", "off"))
    assert on.max() > 100 and off.max() == 0


def test_or_stay_still_on_a_turntable(client, tmp_path):
    def lit_from_the_front(document):
        document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 2}]}}
        document["nodes"][0]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
        document["materials"] = [{"doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0}}] * 2

    model = write_pair(tmp_path / "a.gltf", lit_from_the_front)

    def front_and_back(state):
        return [f.color[32, 16, 0] for f in client.frames(model, camera=FRONT, turntable=2, model_lights=state, **DARK)]

    lit, shaded = front_and_back("on")
    assert lit > 150 and shaded == 0
    assert front_and_back("still") == [lit, lit]


def test_each_built_in_environment_lights_differently(client, run, tmp_path):
    pictures = set()
    for name in ("studio", "product", "soft", "daylight", "dramatic"):
        frame = client.render([{"shape": "sphere"}], size=32, environment=name)
        assert 80 < frame.color[16, 16, 1] < 250
        pictures.add(frame.png)
    assert len(pictures) == 5
    with pytest.raises(offstage.FileAccessError, match="product"):
        client.render(BOX, environment="prodcut")
    assert (
        "product"
        in run("render", ROOT / "examples/showroom.glb", "-o", "a.png", "--environment=prodcut", status=1).stderr
    )


MATERIALS = {
    "white": {"base_color": (1, 1, 1), "roughness": 0.3},
    "black": {"base_color": (0.01, 0.01, 0.01), "roughness": 0.25},
    "chrome": {"base_color": (0.9, 0.9, 0.9), "roughness": 0.05, "metallic": 1},
    "glass": {"base_color": (1, 1, 1), "roughness": 0, "transmission": 1},
}


@pytest.mark.parametrize("material", MATERIALS)
@pytest.mark.parametrize("shape", ["cylinder", "sphere"])
def test_product_keeps_outline_and_form_on_white(client, shape, material):
    options = {"size": 128, "environment": "product", "look": {"background": "#ffffff"}, "outputs": ["color", "id"]}
    frame = client.render([{"shape": shape, "material": MATERIALS[material]}], **options)
    inside, grey = frame.id > 0, frame.color[..., 1].astype(int)
    for y in range(44, 85, 8):
        row = grey[y, inside[y]]
        assert max(row[:3].min(), row[-3:].min()) < 228
    assert np.ptp(np.percentile(grey[inside], [3, 97])) > 25


@pytest.fixture
def stripes(tmp_path):
    """Four across: red, green, blue and clear."""
    colors = np.uint8([[(255, 0, 0, 255), (0, 200, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)]])
    Image.fromarray(colors.repeat(32, 0).repeat(16, 1)).save(tmp_path / "stripes.png")
    return tmp_path / "stripes.png"


@pytest.mark.parametrize("quality", ["standard", "high"])
def test_a_background_keeps_its_colours_and_covers_the_frame(client, stripes, quality):
    look = {"background_image": stripes, "quality": quality}
    wide = client.render(BOX, size=(128, 32), look=look).color
    assert wide[0, 16::32].tolist() == [[255, 0, 0, 255], [0, 200, 0, 255], [0, 0, 255, 255], [255] * 4]
    assert wide[16, 64].min() > 100
    square = client.render(BOX, size=64, look={**look, "background": "#000000"}).color
    assert square[0, [4, 60], :3].tolist() == [[0, 200, 0], [0, 0, 255]]


def test_a_background_is_whole_across_tiles(client, stripes):
    picture = client.render(BOX, size=(4400, 1000), look={"background_image": stripes, "msaa": 1}).color
    assert picture[-1, 550::1100, :3].tolist() == [[255, 0, 0], [0, 200, 0], [0, 0, 255], [255] * 3]


def test_a_photograph_is_turned_as_its_camera_says(run, stripes, tmp_path):
    exif = Image.Exif()
    exif[0x112] = 6
    Image.open(stripes).convert("RGB").crop((0, 0, 32, 32)).save(tmp_path / "photo.JPG", exif=exif, quality=95)
    run("render", write_pair(tmp_path / "a.gltf"), "-o", "a.png", *FRONT_OPTIONS, "--background-image", "photo.JPG")
    assert pixels(tmp_path / "a.png")[[4, 60], 32, :3] == pytest.approx(np.array([[255, 0, 0], [0, 200, 0]]), abs=4)


def test_a_missing_background_is_named(client):
    with pytest.raises(offstage.FileAccessError, match=r"absent\.png"):
        client.render(BOX, look={"background_image": "absent.png"})
