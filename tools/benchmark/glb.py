"""Reads and writes GLB files, and makes copies of a model that no cache has seen."""

import json
import mimetypes
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote


def read(model: Path) -> tuple[dict[str, Any], bytes]:
    """A model's JSON and its one buffer. A .gltf's files are moved into that buffer."""
    data = model.read_bytes()
    if data.startswith(b"glTF"):
        end = 20 + int.from_bytes(data[12:16], "little")
        return json.loads(data[20:end]), data[end + 8 :]

    document = json.loads(data)
    binary = bytearray()

    def take(item: dict[str, Any]) -> dict[str, int]:
        content = (model.parent / unquote(item.pop("uri"))).read_bytes()
        view = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(content)}
        binary.extend(content + bytes(-len(content) % 4))
        return view

    starts = [take(buffer)["byteOffset"] for buffer in document["buffers"]]
    views = document["bufferViews"]
    for view in views:
        view.update(buffer=0, byteOffset=starts[view["buffer"]] + view.get("byteOffset", 0))
    for image in document.get("images", []):
        if "uri" in image:
            image.update(mimeType=mimetypes.guess_type(image["uri"])[0], bufferView=len(views))
            views.append(take(image))
    document["buffers"] = [{"byteLength": len(binary)}]
    return document, bytes(binary)


def stamped(model: Path, stamp: str) -> bytes:
    """The model as one GLB file, whose hash depends on the stamp."""
    document, binary = read(model)
    document["asset"]["extras"] = {"stamp": stamp}
    document.pop("extensionsRequired", None)  # A renderer that lacks one then draws the model without it.
    return packed(document, binary)


def packed(document: dict[str, Any], binary: bytes) -> bytes:
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
