"""pack_wheel.py BUILD OUT: installs the build's programs, copies in the libraries that they load, and packs a wheel.

auditwheel would leave out X11 and OpenGL, which a bare system lacks, and refuse OpenUSD's own C++ runtime.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The Vulkan driver is loaded into the server, and may need newer ones of these than were here.
_THE_SYSTEMS = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+))\.so")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def own_name(library: str) -> str:
    """So that the driver never takes one of ours for its own."""
    return library.replace(".so", "-offstage.so", 1)


def copy_notice(library: Path, notices: Path) -> None:
    package = run("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]
    shutil.copy(f"/usr/share/doc/{package}/copyright", notices / package)


def bundle(prefix: Path) -> None:
    home, notices = prefix / "lib/offstage", prefix / "share/doc/offstage/libraries"
    shutil.copytree("/usr/share/common-licenses", notices / "common-licenses")
    ours = [*(prefix / "bin").iterdir(), *home.glob("*.so")]
    loaded = {
        name: Path(path)
        for file in ours
        for name, path in re.findall(r"(\S+) => (/.*) \(", run("ldd", file))
        if not _THE_SYSTEMS.match(name) and not Path(path).resolve().is_relative_to(prefix)
    }
    for name, path in loaded.items():
        copy_notice(path.resolve(), notices)
        run("patchelf", "--set-soname", own_name(name), "--output", home / own_name(name), path)
    for file in (*(prefix / "bin").iterdir(), *home.glob("*.so*")):
        has_usd = file.name.endswith("-usd")  # Its folder has a TBB of its own, which it must keep.
        needed = [name for name in run("patchelf", "--print-needed", file).split() if name in loaded]
        for name in needed:
            if not (has_usd and (home / "usd" / name).exists()):
                run("patchelf", "--replace-needed", name, own_name(name), file)
        folders = ["$ORIGIN/../lib/offstage/usd"] * has_usd + ["$ORIGIN/../lib/offstage", "$ORIGIN"]
        run("patchelf", "--set-rpath", ":".join(folders), file)


def main() -> None:
    build, out = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder).resolve()
        run("cmake", "--install", build, "--prefix", prefix, "--component", "programs", "--strip")
        shutil.rmtree(prefix / "lib/systemd")
        bundle(prefix)
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", out.resolve()],
            cwd=Path(__file__).parents[2] / "client/python",
            env={**os.environ, "OFFSTAGE_PROGRAMS": str(prefix)},
            check=True,
        )


main()
