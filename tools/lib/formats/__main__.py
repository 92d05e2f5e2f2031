"""Prints how each format's depth and colour differ from the glTF's, and how the cost of an import grows."""

import argparse
import contextlib
import re
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import offstage
from PIL import Image

from . import grids

BY_BLENDER = ("fbx", "usdz", "usdc", "usda")
BY_TRIMESH = ("dae", "3mf", "off")
# trimesh writes glTF's numbers as they are, whatever the file then says of them.
AS_GLTF = {"units": "meters", "up": "y"}


def convert(options: argparse.Namespace, source: Path, endings: tuple[str, ...]) -> list[Path]:
    (options.out / source.stem).mkdir(exist_ok=True)  # Side files of two models may share a name.
    targets = [options.out / source.stem / f"{source.stem}.{ending}" for ending in endings]
    for python, script, own in (
        (options.blender, "with_blender", BY_BLENDER),
        (options.trimesh, "with_trimesh", BY_TRIMESH),
    ):
        if wanted := [target for target in targets if target.suffix[1:] in own and not target.exists()]:
            subprocess.run(
                [python, "-I", Path(__file__).with_name(f"{script}.py"), source, *wanted],
                check=True,
                stdout=subprocess.DEVNULL,
            )
    return targets


def compare(options: argparse.Namespace, client: offstage.Client, source: Path, seconds: float | None) -> None:
    camera: dict[str, Any] = {"width": 384, "height": 384}

    def render(model: Path) -> offstage.Frame:
        item = {"model": str(model), **(AS_GLTF if model.suffix[1:] in BY_TRIMESH else {})}
        return client.render(
            [item], camera=camera, outputs=["color", "depth"], look={"background": "#FFFFFF"}, time=seconds
        )

    expected = render(source)
    camera |= {"world_from_camera": expected.camera.world_from_camera, "axes": "opencv"}
    pictures = [expected.color]
    for model in convert(options, source, BY_BLENDER + (BY_TRIMESH if seconds is None else ())):
        frame = render(model)
        covered = (frame.depth > 0) | (expected.depth > 0)
        agrees = np.isclose(frame.depth, expected.depth, rtol=1e-3)[covered].mean()
        levels = np.abs(frame.color.astype(int) - expected.color)[covered][:, :3].mean()
        print(f"{model.name:16} time {seconds}: depth agrees in {agrees:.2%}; colour is off by {levels:.1f} levels")
        pictures.append(frame.color)
    Image.fromarray(np.hstack(pictures)).save(options.out / f"{source.stem}-{seconds}.png")


def decoders_peak(server: int) -> int:
    """In kB, of the largest process below the server."""
    children = [
        int(child)
        for task in Path(f"/proc/{server}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]
    peaks = [0]
    for child in children:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())
        peaks += [int(found[1]) if found else 0, decoders_peak(child)]
    return max(peaks)


def cost(client: offstage.Client, model: Path) -> tuple[float, int]:
    """Seconds until the server has the model, and its decoder's peak memory in MB."""
    assert client.server
    start, peak = time.monotonic(), 0
    importing = threading.Thread(target=lambda: client.session(model).close())
    importing.start()
    while importing.is_alive():
        with contextlib.suppress(OSError):  # A process may end as it is read.
            peak = max(peak, decoders_peak(client.server.pid))
        importing.join(0.01)
    return time.monotonic() - start, peak >> 10


def grow(options: argparse.Namespace, client: offstage.Client) -> None:
    costs: dict[str, list[str]] = {}
    for triangles in (100_000, 1_000_000):
        stem = options.out / f"grid{triangles}" / f"grid{triangles}"
        stem.parent.mkdir(exist_ok=True)
        for ending, write in (("obj", grids.write_obj), ("3ds", grids.write_3ds), ("amf", grids.write_amf)):
            write(stem.with_suffix(f".{ending}"), triangles)
        subprocess.run(
            [options.trimesh, "-I", Path(__file__).with_name("with_trimesh.py"), f"{stem}.obj", f"{stem}.glb"],
            check=True,
        )
        convert(options, stem.with_suffix(".glb"), BY_BLENDER + BY_TRIMESH)
        for ending in ("glb", "obj", *BY_BLENDER, *BY_TRIMESH, "3ds", "amf"):
            costs.setdefault(ending, []).append(
                "{:5.2f} s {:5} MB".format(*cost(client, stem.with_suffix(f".{ending}")))
            )
    for ending, row in costs.items():
        print(f"{ending:5}", *row, sep="   ")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/formats", description=__doc__)
    for name in ("--out", "--examples", "--blender", "--trimesh"):
        parser.add_argument(name, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", choices=("pictures", "growth"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with offstage.Client.local() as client:
        if options.only != "growth":
            for name, seconds in (
                ("showroom", None),
                ("gallery/finishes", None),
                ("gallery/sprout", 0.5),
                ("gallery/sprout", 1.5),
            ):
                compare(options, client, options.examples / f"{name}.glb", seconds)
        if options.only != "pictures":
            grow(options, client)


main()
