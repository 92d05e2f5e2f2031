"""Run by a Python that has trimesh: writes a glTF as each of the other files named."""

import sys

import trimesh  # type: ignore[import-not-found]

source, *targets = sys.argv[1:]
scene = trimesh.load_scene(source)
for target in targets:
    if target.endswith(".dae"):
        trimesh.exchange.export.export_mesh(scene.to_mesh(), target)
    else:
        (scene if target.endswith(".3mf") else scene.to_mesh()).export(target)
