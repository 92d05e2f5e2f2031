"""Model files, each made from a seed."""

import io
import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]


def png(pixels: Array) -> bytes:
    """Not compressed."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=0)
    return file.getvalue()


def glb(positions: Array, uv: Array, triangles: Array, texture: bytes, material: Any = None, **more: Any) -> bytes:
    """One textured mesh. `material` and `more` add to the material and to the document."""
    positions = positions.astype("<f4")
    binary, views = bytearray(), []
    for part in (positions.tobytes(), uv.astype("<f4").tobytes(), triangles.astype("<u4").tobytes(), texture):
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(part)})
        binary += part + bytes(-len(part) % 4)
    bounds = {"min": positions.min(0).tolist(), "max": positions.max(0).tolist()}
    surface = {"baseColorTexture": {"index": 0}, "metallicFactor": 0}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": surface, "doubleSided": True, **(material or {})}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 3, "mimeType": "image/png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5126, "count": len(uv), "type": "VEC2"},
            {"bufferView": 2, "componentType": 5125, "count": triangles.size, "type": "SCALAR"},
        ],
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
        **more,
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    return b"".join([header, text, struct.pack("<I4s", len(binary), b"BIN"), binary])


def pebble(seed: int, rings: int) -> tuple[Array, Array, Array]:
    """A lumpy ball of 2 x rings x rings triangles: its positions, texture coordinates and triangles."""
    steps = np.linspace(0, 1, rings + 1)
    uv = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    theta, phi = 2 * np.pi * uv[:, 0], np.pi * uv[:, 1]
    directions = np.stack([np.sin(phi) * np.sin(theta), np.cos(phi), np.sin(phi) * np.cos(theta)], -1)
    waves = np.random.default_rng(seed).normal(scale=3, size=(3, 4))
    radii = 1 + 0.15 * np.sin(directions @ waves).sum(1, keepdims=True)
    corners = np.arange(len(uv)).reshape(rings + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, rings + 1, 1, 1, rings + 1, rings + 2])
    return directions * radii, uv, triangles.reshape(-1, 3)


def pattern(seed: int, size: int) -> bytes:
    cells = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    return png(cells.repeat(size // 4, 0).repeat(size // 4, 1))


def stl(positions: Array, triangles: Array) -> bytes:
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
    facets["corners"] = positions[triangles]
    return bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def obj(positions: Array, triangles: Array) -> bytes:
    lines = [f"v {x:.5f} {y:.5f} {z:.5f}" for x, y, z in positions] + [f"f {a} {b} {c}" for a, b, c in triangles + 1]
    return "\n".join(lines).encode()
