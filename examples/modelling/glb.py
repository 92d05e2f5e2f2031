"""Assembles a binary glTF file."""

import json
import struct
from collections.abc import Iterable, Sequence
from typing import Any

from .meshes import Mesh
from .textures import rgb
from .vectors import ORIGIN, Vec, Y, quaternion

Json = dict[str, Any]
Part = tuple[Mesh, int]  # With its material.

TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
COMPONENTS = {"B": 5121, "H": 5123, "f": 5126}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963

# The root is turned to face Offstage's default camera, so a scene is laid out with +X to the viewer's right.
CAMERA_AZIMUTH = 30


def linear(code: str) -> list[float]:
    """From an sRGB colour such as "#ff8000"."""
    encoded = [value / 255 for value in rgb(code)]
    return [round(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4, 4) for c in encoded]


def extensions_in(value: Any) -> set[str]:
    if isinstance(value, dict):
        return set(value.get("extensions", ())) | extensions_in(list(value.values()))
    return set().union(*map(extensions_in, value)) if isinstance(value, list) else set()


class Glb:
    def __init__(self, name: str) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": "Offstage examples"}, "scene": 0}
        self.binary = bytearray()
        self.add("scenes", {"nodes": [self.add("nodes", {"name": name, "rotation": quaternion(Y, CAMERA_AZIMUTH)})]})

    def add(self, array: str, item: Json) -> int:
        self.json.setdefault(array, []).append(item)
        return len(self.json[array]) - 1

    def view(self, data: bytes, **more: int) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **more})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, elements: Iterable[Sequence[float]], code: str = "f", **view: int) -> int:
        """`code` is the struct module's, for one component."""
        rows = list(elements)
        packing = struct.Struct(f"<{len(rows[0])}{code}")
        data = b"".join(packing.pack(*row) for row in rows)
        columns = list(zip(*packing.iter_unpack(data), strict=True))
        accessor = {
            "bufferView": self.view(data, **view),
            "componentType": COMPONENTS[code],
            "count": len(rows),
            "type": TYPES[len(columns)],
            "min": [min(column) for column in columns],
            "max": [max(column) for column in columns],
        }
        return self.add("accessors", accessor)

    def attribute(self, elements: Iterable[Sequence[float]], code: str = "f") -> int:
        return self.accessor(elements, code, target=VERTEX_BUFFER)

    def texture(self, png: bytes) -> Json:
        image = self.add("images", {"mimeType": "image/png", "bufferView": self.view(png)})
        return {"index": self.add("textures", {"source": image})}

    def material(
        self, name: str, color: str | Json, roughness: float, metallic: float = 0, **more: Json | list[float] | bool
    ) -> int:
        """`color` is an sRGB code or a texture. Keywords that start with KHR_ are extensions."""
        base: Json = {"baseColorFactor": [*linear(color), 1]} if isinstance(color, str) else {"baseColorTexture": color}
        material: Json = {
            "name": name,
            "pbrMetallicRoughness": {**base, "metallicFactor": metallic, "roughnessFactor": roughness},
        }
        for key, value in more.items():
            (material.setdefault("extensions", {}) if key.startswith("KHR_") else material)[key] = value
        return self.add("materials", material)

    def primitive(self, mesh: Mesh, material: int) -> Json:
        attributes = {
            "POSITION": self.attribute(v.position.values() for v in mesh.vertices),
            "NORMAL": self.attribute(v.normal.values() for v in mesh.vertices),
        }
        description = json.dumps(self.json["materials"][material])
        if "Texture" in description or "anisotropy" in description:
            attributes["TEXCOORD_0"] = self.attribute(v.uv for v in mesh.vertices)
        indices = self.accessor(([i] for triangle in mesh.triangles for i in triangle), "H", target=INDEX_BUFFER)
        return {"attributes": attributes, "indices": indices, "material": material}

    def node(self, name: str, at: Vec = ORIGIN, parent: int = 0, **more: Any) -> int:
        index = self.add("nodes", {"name": name, "translation": at.values(), **more})
        self.json["nodes"][parent].setdefault("children", []).append(index)
        return index

    def place(self, name: str, parts: list[Part], at: Vec = ORIGIN, turn: float = 0, parent: int = 0) -> int:
        mesh = self.add("meshes", {"name": name, "primitives": [self.primitive(*part) for part in parts]})
        return self.node(name, at, parent, mesh=mesh, rotation=quaternion(Y, turn))

    def to_bytes(self) -> bytes:
        document = {**self.json, "buffers": [{"byteLength": len(self.binary)}]}
        if used := extensions_in(document):
            document["extensionsUsed"] = sorted(used)
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary
