"""`cmake --install`, the Debian packages, and another project that uses what they hold."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["OFFSTAGE_BUILD"])
MODEL = ROOT / "examples/gallery/sprout.glb"


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def render(programs, output):
    run(programs / "offstage", "render", MODEL, "-o", output, "--size=256x256", "--adapter=software")
    return output.read_bytes()


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    os.environ.setdefault("MESA_SHADER_CACHE_DIR", os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache")))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def picture(own_cache, tmp_path_factory):
    """As the build folder's programs render it."""
    path = tmp_path_factory.mktemp("picture") / "built.png"
    data = render(BUILD / "bin", path)
    assert 0.05 < (np.asarray(Image.open(path))[..., 3] == 255).mean() < 0.9
    return data


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, and moved to another."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved é")


def test_installed_programs_need_nothing_of_the_checkout(prefix, picture, tmp_path):
    assert render(prefix / "bin", tmp_path / "out.png") == picture
    assert f"=> {prefix}/bin/../lib/offstage/libvkd3d.so" in run("ldd", prefix / "bin/offstage-server")
    for file in (prefix / "lib/cmake/Offstage").iterdir():
        assert str(ROOT) not in file.read_text()


def opens_step_and_usd(programs, folder):
    (folder / "in").mkdir()
    (folder / "in/a.usda").write_text('#usda 1.0\ndef Cube "cube" {\n}')
    run(BUILD / "bin/write_step", folder / "in/b.step", "MM")
    run(programs / "offstage", "render", "in", "-o", "out/", "--size=64x64", "--adapter=software", cwd=folder)
    return all(np.asarray(Image.open(folder / "out" / name))[..., 3].max() == 255 for name in ("a.png", "b.png"))


@pytest.mark.skipif(not (BUILD / "bin/write_step").exists(), reason="this build lacks those decoders")
def test_installed_programs_open_step_and_usd(prefix, tmp_path):
    assert opens_step_and_usd(prefix / "bin", tmp_path)


def test_no_program_loads_libraries_from_the_current_folder(prefix):
    for installed in (prefix / "bin").iterdir():
        for program in (installed, BUILD / "bin" / installed.name):
            for path in re.findall(r"Library r\w*path: \[(.*)\]", run("readelf", "--dynamic", program)):
                assert all(folder.startswith(("/", "$ORIGIN/")) for folder in path.split(":")), program


def test_the_documented_project_finds_the_client(prefix, picture, tmp_path):
    page = (ROOT / "docs/api.md").read_text()
    cmake, source = (re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1] for language in ("cmake", "cpp"))
    # It may have headers named like Offstage's own, and every installed header must compile.
    (tmp_path / "common").mkdir()
    (tmp_path / "common/error.h").write_text("#error This is the other project's.\n")
    headers = "".join(f"#include <offstage/{file.name}>\n" for file in (prefix / "include/offstage").glob("*.h"))
    (tmp_path / "thumbnail.cpp").write_text(source + headers)
    (tmp_path / "CMakeLists.txt").write_text(cmake + "target_include_directories(thumbnail PRIVATE .)\n")
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")

    command = [prefix / "bin/offstage-server", "--listen=127.0.0.1:0", "--adapter=software", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        run(tmp_path / "build/thumbnail", server.stdout.readline().split()[-1], MODEL, cwd=tmp_path)
    assert (tmp_path / "frame-0.png").read_bytes() == picture


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="this system has no dpkg")
def test_the_debian_packages(picture, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    [programs], [client] = tmp_path.glob("offstage_*.deb"), tmp_path.glob("liboffstage-dev_*.deb")
    depends = run("dpkg-deb", "--field", programs, "Depends")
    for package in ("libtiff", "libgrpc++", "libseccomp", "libvulkan1", "mesa-vulkan-drivers"):
        assert package in depends
    assert "vkd3d" not in depends

    for package in (programs, client):
        run("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    assert render(usr / "bin", tmp_path / "out.png") == picture
    if (BUILD / "bin/write_step").exists():
        assert opens_step_and_usd(usr / "bin", tmp_path) and "libocct" in depends
        assert any((usr / "share/doc/offstage/usd").glob("openusd-*/*"))
    assert "Lesser General Public License" in (usr / "share/doc/offstage/vkd3d/COPYING").read_text()
    for file in (
        "include/offstage/client.h",
        "include/offstage/v1/job.proto",
        "lib/cmake/Offstage/OffstageConfig.cmake",
        "lib/systemd/system/offstage.service",
        "share/doc/offstage/THIRD-PARTY-NOTICES.md",
        "share/doc/offstage/vkd3d/LGPL-2.1",
    ):
        assert (usr / file).is_file()


def test_the_wheel_is_all_that_python_needs(picture, tmp_path):
    run(sys.executable, ROOT / "tools/lib/pack_wheel.py", BUILD, tmp_path)
    [wheel], site = tmp_path.glob("offstage-*-manylinux_*.whl"), tmp_path / "site é"
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", site, wheel)
    for program in (site / "offstage/programs/bin").iterdir():
        outside = {
            name for name, path in re.findall(r"(\S+)\.so\S* => (.*)", run("ldd", program)) if str(site) not in path
        }
        assert outside <= {
            "libc",
            "libm",
            "libdl",
            "librt",
            "libpthread",
            "libutil",
            "libresolv",
            "libgcc_s",
            "libstdc++",
        }

    env = {name: value for name, value in os.environ.items() if name != "OFFSTAGE_SERVER_PROGRAM"}
    env["PYTHONPATH"] = str(site)
    script = f"import offstage\noffstage.Client.local(adapter='software').render('{MODEL}', size=256).save('a.png')"
    run(sys.executable, "-c", script, cwd=tmp_path, env=env)
    assert (tmp_path / "a.png").read_bytes() == picture
    assert "Triangles" in run(site / "bin/offstage", "info", MODEL, env=env)
    assert run(site / "bin/offstage-server", "--version", env=env)
    if (BUILD / "bin/write_step").exists():
        assert opens_step_and_usd(site / "offstage/programs/bin", tmp_path)

    env["VK_ICD_FILENAMES"] = env["VK_DRIVER_FILES"] = str(tmp_path / "none.json")
    assert (
        "mesa-vulkan-drivers"
        in subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True).stderr
    )
