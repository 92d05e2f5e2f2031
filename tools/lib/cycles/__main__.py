"""Renders each scene with Offstage and with Cycles, and prints how far apart they are, and how long each takes."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import offstage
from PIL import Image

from .measure import Picture, Run, mean_error
from .scenes import SCENES, Scene

AGREES = 0.03


def job_of(scene: Scene, folder: Path, size: int) -> dict[str, Any]:
    model, environment = folder / f"{scene.name}.glb", folder / f"{scene.name}.hdr"
    model.write_bytes(scene.model().to_bytes())
    environment.write_bytes(scene.environment())
    place = {"eye": scene.eye, "target": (0, 0.8, 0)} if scene.eye else {}
    return {
        "objects": [{"model": str(model)}],
        "environment": {"image": str(environment), "intensity": scene.intensity, "skybox": True},
        "camera": {"width": size, "height": size, "fov": scene.fov, "axes": "GLTF", **place},
        "outputs": [{"kind": "LINEAR_COLOR"}, {"kind": "ID"}],
    }


def run_offstage(client: offstage.Client, job: dict[str, Any], samples: list[int]) -> tuple[Run, offstage.Frame]:
    pictures, seconds = [], []
    for count in [1, *samples]:  # The first compiles the shaders.
        start = time.perf_counter()
        frame = client.render({**job, "look": {"quality": "HIGH", "samples": count, "denoise": False}})
        seconds.append(time.perf_counter() - start)
        pictures.append(frame.linear_color[..., :3])
    return Run(pictures[1], pictures[2], seconds[2] - seconds[1]), frame


def run_cycles(python: Path, job: dict[str, Any], frame: offstage.Frame, samples: list[int], result: Path) -> Run:
    task = {
        "model": job["objects"][0]["model"],
        "environment": job["environment"]["image"],
        "intensity": job["environment"]["intensity"],
        "world_from_camera": frame.camera.world_from_camera.tolist(),
        "fov": job["camera"]["fov"],
        "size": job["camera"]["width"],
        "samples": [1, *samples],
        "result": str(result),
    }
    script = Path(__file__).with_name("blender.py")
    done = subprocess.run([python, "-I", script], input=json.dumps(task), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"tools/cycles: Blender failed:\n{done.stderr[-2000:]}")
    with np.load(result) as saved:
        return Run(saved["pictures"][1], saved["pictures"][2], float(saved["seconds"][2] - saved["seconds"][1]))


def save_sheet(ours: Picture, theirs: Picture, path: Path) -> None:
    """Ours, theirs, and four times the difference."""
    sheet = np.hstack([ours, theirs, 4 * np.abs(ours - theirs)]).clip(0, 1) ** (1 / 2.2)
    Image.fromarray((255 * sheet).round().astype(np.uint8)).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/cycles", description=__doc__)
    parser.add_argument("--size", type=lambda text: 2 * (int(text) // 2), default=64, help="in pixels (default: 64)")
    parser.add_argument("--samples", type=int, default=2048, help="for each pixel (default: 2048)")
    parser.add_argument("--adapter", default="software", help="as the server's option (default: software)")
    parser.add_argument("--only", metavar="TEXT", default="", help="just the scenes whose name holds this")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="for pictures (default: build/cycles)")
    parser.add_argument("--blender", metavar="PYTHON", type=Path, required=True, help="one that has the bpy module")
    options = parser.parse_args()
    scenes = [scene for scene in SCENES if options.only in scene.name]
    if not scenes:
        parser.error(f'no scene\'s name holds "{options.only}"')
    if options.samples < 64:
        parser.error("--samples must be at least 64")

    folder = options.out.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    samples = [options.samples // 32, options.samples]
    apart, ratios = [], []
    with offstage.Client.local(adapter=options.adapter) as client:
        print(f"{'Scene':16} {'Error':>6} {'Light':>6} {'Offstage':>9} {'Cycles':>7} {'To equal noise':>15}")
        for scene in scenes:
            job = job_of(scene, folder, options.size)
            ours, frame = run_offstage(client, job, samples)
            theirs = run_cycles(options.blender, job, frame, samples, folder / f"{scene.name}.npz")
            save_sheet(ours.converged, theirs.converged, folder / f"{scene.name}.png")
            covered = frame.id > 0
            error = mean_error(ours.converged, theirs.converged, covered)
            light = ours.converged[covered].sum() / theirs.converged[covered].sum() - 1
            ratios.append(ours.cost / theirs.cost)
            times = f"{ours.seconds:7.1f} s {theirs.seconds:5.1f} s {ratios[-1]:14.1f}x"
            print(f"{scene.name:16} {error:6.1%} {light:+6.1%} {times}  {scene.differs}".rstrip(), flush=True)
            if error > AGREES and not scene.differs:
                apart.append(scene.name)
    print(f"\nTo equal noise, Offstage takes {geometric_mean(ratios):.1f} times Cycles' time (the geometric mean).")
    if apart:
        sys.exit(f"tools/cycles: these differ by more than {AGREES:.0%}: {', '.join(apart)}")


if __name__ == "__main__":
    main()
