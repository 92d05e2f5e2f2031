"""Small scenes and files whose pictures can be worked out."""

import io
import json
import os
import pickle
import signal
import struct
import time
from pathlib import Path

from offstage import _fork
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
ADAPTER = os.environ.get("OFFSTAGE_TEST_ADAPTER", "software")

BOX = [{"shape": "box"}]
# 16 pixels a metre, so a square of 1 m at the origin covers rows and columns 24 to 39.
FRONT = {"width": 64, "height": 64, "eye": (0, 0, 5), "target": (0, 0, 0), "ortho_height": 4}
SQUARE = (24, 24, 16, 16)
CORNERS = [(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)]
SQUARE_OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + "vt 0.5 0.5\nf 1/1 2/1 3/1 4/1\n"


def png(color):
    file = io.BytesIO()
    Image.new("RGB", (2, 2), color).save(file, "png")
    return file.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_gltf(path, texture_uri):
    """An unlit square in its texture's colour. The texture's file is left to the caller."""
    write(path.with_suffix(".bin"), b"".join(struct.pack("<3f", *corner) for corner in CORNERS) + bytes(32))
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}
    accessor = {"bufferView": 0, "componentType": 5126, "count": 4}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": texture_uri}],
        "accessors": [
            {**accessor, "type": "VEC3", "min": CORNERS[0], "max": CORNERS[2]},
            {**accessor, "type": "VEC2", "bufferView": 1},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 32}],
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": 80}],
    }
    return write(path, json.dumps(document))


def middle(client, source, **options):
    """The colour at the origin, with no tone map."""
    return tuple(client.render(source, camera=FRONT, look={"tonemap": "none"}, **options).color[32, 32].tolist())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def in_child(action, tries=3):
    """What the action returns or raises in a forked child, which has 30 seconds.

    Now and then, gRPC's own threads crash one that is forked during a call. Only such a child is tried again.
    """
    during_a_call = bool(_fork._process.calls)
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(30)
            try:
                result = action()
            except Exception as error:
                result = error
            os.write(writing, pickle.dumps(result))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    status = os.waitpid(child, 0)[1]
    if during_a_call and tries > 1 and os.waitstatus_to_exitcode(status) in (-signal.SIGSEGV, -signal.SIGABRT):
        return in_child(action, tries - 1)
    assert status == 0, f"the child ended with {os.waitstatus_to_exitcode(status)}"
    return pickle.loads(data)
