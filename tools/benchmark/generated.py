"""Models and an environment that the benchmark makes for itself."""

import colorsys
import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import trimesh  # type: ignore[import-not-found]
from PIL import Image

from benchmark import glb


def vase(seed: int, sides: int, rings: int, material: Any) -> Any:
    """A shape of 2 * sides * rings triangles that stands 1 m high. Each seed gives another."""
    waves, phase, flutes = np.random.default_rng(seed).uniform((3, 0, 2), (9, math.tau, 6))

    def point(u: Any, v: Any) -> Any:
        radius = np.sin(math.pi * (0.002 + 0.996 * v)) ** 0.5 * (0.22 + 0.06 * np.sin(waves * v + phase))
        radius = radius * (1 + 0.05 * np.sin(math.tau * u * int(flutes) + 6 * v))
        return np.column_stack([radius * np.sin(math.tau * u), v, radius * np.cos(math.tau * u)])

    u, v = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, sides + 1), np.linspace(0, 1, rings + 1)))
    step = 1e-4
    normals = np.cross(point(u + step, v) - point(u - step, v), point(u, v + step) - point(u, v - step))
    above = sides + 1
    corners = np.add.outer(np.arange(rings) * above, np.arange(sides)).reshape(-1, 1)
    return trimesh.Trimesh(
        point(u, v),
        (corners + np.array([0, 1, above + 1, 0, above + 1, above])).reshape(-1, 3),
        vertex_normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
        visual=trimesh.visual.TextureVisuals(np.column_stack([u, v]), material),
        process=False,
    )


def material(seed: int, texture_size: int = 0) -> Any:
    """With a size, it has textures for colour, normals, and occlusion with roughness and metal."""
    color = colorsys.hsv_to_rgb(seed * 0.618 % 1, 0.7, 0.8)
    if not texture_size:
        return trimesh.visual.material.PBRMaterial(
            baseColorFactor=(*color, 1.0), metallicFactor=float(seed % 4 == 0), roughnessFactor=0.3 + seed % 5 / 10
        )
    random = np.random.default_rng(seed)

    def texture(low: Any, high: Any, cells: int) -> Image.Image:
        coarse = Image.fromarray((255 * random.uniform(low, high, (cells, cells, 3))).astype(np.uint8))
        return coarse.resize((texture_size, texture_size), Image.Resampling.BICUBIC)

    packed = texture((0.8, 0.2, 0), (1, 0.7, 0.8), 16)
    return trimesh.visual.material.PBRMaterial(
        baseColorTexture=texture(np.multiply(color, 0.6), color, 32),
        normalTexture=texture((0.45, 0.45, 1), (0.55, 0.55, 1), texture_size // 16),
        occlusionTexture=packed,
        metallicRoughnessTexture=packed,
        metallicFactor=1.0,
        roughnessFactor=1.0,
    )


def textured_vase(seed: int, sides: int, texture_size: int) -> bytes:
    return as_glb(trimesh.Scene(vase(seed, sides, sides // 2, material(seed, texture_size))))


def crowd(objects: int, sides: int, rings: int) -> bytes:
    """Vases on a square grid. No two share a mesh, so nothing can be drawn as instances."""
    materials = [material(seed) for seed in range(20)]
    scene = trimesh.Scene()
    columns = math.ceil(math.sqrt(objects))
    for number in range(objects):
        place = np.eye(4)
        place[[0, 2], 3] = 0.7 * np.array(divmod(number, columns))
        mesh = vase(number, sides, rings, materials[number % len(materials)])
        scene.add_geometry(mesh, f"vase {number}", f"mesh {number}", transform=place)
    return as_glb(scene)


def with_lamps(model: Path, count: int) -> bytes:
    """A ring of point lights above a small crowd. Together they are as bright however many they are."""
    document, binary = glb.read(model)
    document["extensionsUsed"] = ["KHR_lights_punctual"]
    document["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 20 / count}]}}
    for angle in np.linspace(0, math.tau, count, endpoint=False):
        document["scenes"][0]["nodes"].append(len(document["nodes"]))
        place = [1 + 2 * math.cos(angle), 2, 1 + 2 * math.sin(angle)]
        document["nodes"].append({"translation": place, "extensions": {"KHR_lights_punctual": {"light": 0}}})
    return glb.packed(document, binary)


def as_glb(scene: Any) -> bytes:
    return bytes(scene.export(file_type="glb", include_normals=True))


def environment() -> bytes:
    """A Radiance picture of a sky that darkens towards the ground, with three lamps."""
    u, v = np.meshgrid(np.linspace(0, 1, 1024), np.linspace(0, 1, 512))
    light = np.multiply.outer(1.1 - 0.9 * v, (1, 0.95, 0.9))
    for x, y, brightness in ((0.6, 0.25, 12), (0.85, 0.35, 6), (0.2, 0.3, 8)):
        light[(abs(u - x) < 0.04) & (abs(v - y) < 0.06)] = brightness
    return bytes(cv2.imencode(".hdr", light.astype(np.float32))[1])
