"""pyrender. It always draws with 4x MSAA. It cannot light from an environment, so it gets one lamp with no shadow."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import OpenGL
import trimesh  # type: ignore[import-not-found]

from benchmark.cameras import world_from_camera
from benchmark.renderers import Arrays, Frame
from benchmark.renderers.peers import deliver, opengl_identity, overlapped
from benchmark.task import FOV, Camera, Identity, Setup, Shot

# Importing pyrender reads these. PyOpenGL otherwise asks for errors after every call.
os.environ["PYOPENGL_PLATFORM"] = "egl"
OpenGL.ERROR_CHECKING = OpenGL.ERROR_LOGGING = False

import pyrender  # type: ignore[import-not-found]  # noqa: E402

TEXTURES = ("baseColorTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture")


@dataclass
class Loaded:
    model: Path
    scene: Any
    camera: Any  # Its node, which carries the lamp too.
    id_colors: dict[Any, Any]


def load(model: Path) -> Loaded:
    source = trimesh.load(model, force="scene", process=False)
    scene = pyrender.Scene(bg_color=(0, 0, 0, 0), ambient_light=(0.3, 0.3, 0.3))
    meshes = {}
    for name, geometry in source.geometry.items():
        material = getattr(geometry.visual, "material", None)
        for slot in TEXTURES:
            if (texture := getattr(material, slot, None)) and texture.mode not in ("RGB", "RGBA"):
                setattr(material, slot, texture.convert("RGBA"))  # It refuses some, such as grey with alpha.
        meshes[name] = pyrender.Mesh.from_trimesh(geometry)
        # It would blend every material.
        meshes[name].primitives[0].material.alphaMode = getattr(material, "alphaMode", None) or "OPAQUE"
    id_colors = {}
    for number, node in enumerate(source.graph.nodes_geometry, 1):
        pose, name = source.graph[node]
        id_colors[scene.add(meshes[name], pose=pose)] = np.array([number % 256, number // 256, 0])
    camera = pyrender.Node(
        camera=pyrender.PerspectiveCamera(math.radians(FOV)), light=pyrender.DirectionalLight(intensity=3)
    )
    scene.add_node(camera)
    return Loaded(model, scene, camera, id_colors)


class Pyrender:
    def __init__(self, setup: Setup) -> None:
        self._ground_truth = setup.ground_truth
        self._renderer = pyrender.OffscreenRenderer(setup.width, setup.height)
        self._last: Loaded | None = None

    def identity(self) -> Identity:
        return opengl_identity(pyrender.__version__)

    def render(self, shots: list[Shot], png: bool) -> Iterator[Frame]:
        return deliver(self._draw_all(shots), png)

    def _draw_all(self, shots: list[Shot]) -> Iterator[Arrays]:
        """Later models are read on other threads meanwhile."""
        groups = [list(group) for _, group in groupby(shots, lambda shot: shot.model)]
        last = self._last
        models = (group[0].model for group in groups)
        scenes = overlapped(lambda model: last if last and last.model == model else load(model), models)
        for group, loaded in zip(groups, scenes, strict=True):
            self._last = loaded
            for shot in group:
                yield self._draw(loaded, shot.camera)

    def _draw(self, loaded: Loaded, camera: Camera) -> Arrays:
        distance = math.dist(camera.eye, camera.target)
        lens = loaded.camera.camera
        lens.znear, lens.zfar = max(distance - camera.radius, distance / 50) / 2, 2 * (distance + camera.radius)
        loaded.scene.set_pose(loaded.camera, world_from_camera(camera))
        color, depth = self._renderer.render(loaded.scene, pyrender.RenderFlags.RGBA)
        if not self._ground_truth:
            return {"color": color}
        ids, _ = self._renderer.render(loaded.scene, pyrender.RenderFlags.SEG, loaded.id_colors)
        return {"color": color, "depth": depth, "id": ids[..., 0] | ids[..., 1].astype(np.uint16) << 8}
