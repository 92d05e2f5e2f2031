"""Variants, and overrides by name and with textures."""

import json

import numpy as np
import offstage
import pytest
from goods import FRONT_OPTIONS, SOFA, TABLE, pair_colors, pixels, write_pair
from samples import FRONT, png, write

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
PLAIN = {"camera": FRONT, "look": {"tonemap": "none"}}


def with_variants(*names):
    def change(document):
        document["extensions"] = {"KHR_materials_variants": {"variants": [{"name": name} for name in names]}}
        mappings = [{"material": 1, "variants": [1]}]
        document["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}

    return change


def test_all_variants_come_from_one_import(client, run, tmp_path):
    write_pair(tmp_path / "a.gltf", with_variants("deep sea", "grün"))
    imports = client.info().counters.model_imports
    run("render", "a.gltf", "-o", "out/{variant}.png", "--all-variants", *FRONT_OPTIONS)
    assert client.info().counters.model_imports == imports + 1
    assert {path.stem: pair_colors(pixels(path))[0] for path in tmp_path.glob("out/*.png")} == {
        "deep sea": BLUE,
        "grün": GREEN,
    }


def test_each_is_what_that_variant_gives_alone(client):
    frames = list(client.frames(SOFA, size=32, all_variants=True, turntable=2))
    assert [frame.variant for frame in frames] == ["linen", "linen", "moss", "moss", "navy", "navy"]
    alone = client.frames([{"model": SOFA, "variant": "moss"}], size=32, turntable=2)
    assert [frame.png for frame in alone] == [frame.png for frame in frames[2:4]]
    assert len({frame.png for frame in frames}) == 6


def test_a_model_with_none_is_rendered_once(run, tmp_path):
    run("render", TABLE, "-o", "out/{model}-{variant}.png", "--all-variants", "--size=16x16")
    assert [path.name for path in tmp_path.glob("out/*.png")] == ["table-default.png"]


def test_a_variants_name_cannot_leave_the_folder_or_replace_another(run, tmp_path):
    write_pair(tmp_path / "a.gltf", with_variants("../up", "Red", "red", "", "..", "a/b", "a_b"))
    run("render", "a.gltf", "-o", "out/in/{variant}.png", "--all-variants", "--size=8x8")
    files = list(tmp_path.glob("out/**/*.png"))
    assert {path.parent.name for path in files} == {"in"}
    assert len({path.name.lower() for path in files}) == 7


@pytest.mark.parametrize("quality", ["standard", "high"])
def test_an_override_picks_by_name_and_sets_a_texture(client, tmp_path, quality):
    model, red = write_pair(tmp_path / "a.gltf"), write(tmp_path / "swatch é.png", png("red"))

    def colors(*materials):
        look = {"tonemap": "none", "quality": quality}
        return pair_colors(client.render([{"model": model, "materials": materials}], camera=FRONT, look=look).color)

    assert colors() == [BLUE, GREEN]
    assert colors({"name": "Trim", "base_color": (1, 0, 0)}) == [BLUE, RED]
    assert colors({"name": "Trim", "base_color_texture": red}) == [BLUE, RED]
    assert colors({"name": "Cloth é", "base_color_texture": red}) == [RED, GREEN]
    assert colors({"name": "1", "base_color": (0, 0, 1)}, {"base_color_texture": red, "name": "0"}) == [RED, BLUE]


def test_the_command_and_job_files_take_the_same(client, run, tmp_path):
    write_pair(tmp_path / "a.gltf")
    write(tmp_path / "red.png", png("red"))
    options = ["a.gltf", *FRONT_OPTIONS, "--material", "Trim:base_color_texture=red.png"]
    job = write(tmp_path / "jobs/a.json", run("render", *options, "--print-job", "--relative-to=jobs").stdout)
    assert json.loads(job.read_text())["objects"][0]["materials"][0]["base_color_texture"] == "../red.png"
    for source in (options, [job]):
        run("render", *source, "-o", "a.png")
        assert pair_colors(pixels(tmp_path / "a.png")) == [BLUE, RED]
    assert pair_colors(client.render(job).color) == [BLUE, RED]


def test_a_view_changes_a_texture(client, tmp_path):
    red = write(tmp_path / "red.png", png("red"))
    with client.session(write_pair(tmp_path / "a.gltf"), pictures=[red], **PLAIN) as scene:
        change = {"index": 0, "materials": [{"name": "Cloth é", "base_color_texture": red}]}
        assert pair_colors(scene.render(objects=[change]).color) == [RED, GREEN]
        assert pair_colors(scene.render().color) == [BLUE, GREEN]


def test_a_texture_of_roughness_and_metal_is_linear(client, tmp_path):
    texture = write(tmp_path / "a.png", png((0, 128, 255)))
    materials = [{"metallic_roughness_texture": texture}, {"roughness": 128 / 255, "metallic": 1}, {"metallic": 1}]
    mapped, plain, other = (client.render([{"shape": "sphere", "material": m}], size=32).color for m in materials)
    assert np.abs(mapped.astype(int) - plain).max() <= 2 < np.abs(mapped.astype(int) - other).max()


def test_mistakes_are_named(client, tmp_path):
    model = write_pair(tmp_path / "a.gltf")
    with pytest.raises(offstage.InvalidJobError, match=r"Leather.*Trim"):
        client.render([{"model": model, "material": {"name": "Leather", "metallic": 1}}])
    with pytest.raises(offstage.InvalidAssetError, match=r"bad\.png"):
        client.render([{"model": model, "material": {"base_color_texture": write(tmp_path / "bad.png", "no")}}])
    with pytest.warns(offstage.OffstageWarning, match="coordinates"):
        client.render([{"model": TABLE, "material": {"base_color_texture": tmp_path / "blue.png"}}], size=8)


def test_each_variant_has_a_golden_of_its_own(run, tmp_path):
    write(tmp_path / "g/a.json", json.dumps({"objects": [{"model": str(SOFA)}], "camera": FRONT, "all_variants": True}))
    run("check", "g", "--update")
    run("check", "g")
    assert len(list(tmp_path.glob("g/a-*.png"))) == 3
