"""Models for these tests, and measures of their pictures."""

import io
import json
import subprocess

import numpy as np
from PIL import Image
from samples import ROOT, png, write, write_gltf

UPLOADS = ROOT / "examples/uploads"
SOFA, STOOL, TABLE = (UPLOADS / name for name in ("sofa.glb", "stool.zip", "table.stl"))
FRONT_OPTIONS = ["--size=64x64", "--eye=0,0,5", "--target=0,0,0", "--ortho=4", "--tonemap=none"]


def pixels(source, mode="RGBA"):
    return np.asarray(Image.open(io.BytesIO(source) if isinstance(source, bytes) else source).convert(mode))


def box(mask):
    """Left, top, right and bottom, the last two beyond it."""
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def write_block(path, size, at=(0, 0, 0)):
    corners = [np.array([i & 1, i >> 1 & 1, i >> 2]) * size + at for i in range(8)]
    faces = ["1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"]
    return write(path, "".join("v {} {} {}\n".format(*c) for c in corners) + "".join(f"f {face}\n" for face in faces))


def write_pair(path, change=lambda document: None):
    """Two unlit squares, at x = -1 and 1: "Cloth é" with a blue texture, and "Trim" in green."""
    write(path.with_name("blue.png"), png("blue"))
    document = json.loads(write_gltf(path, "blue.png").read_text())
    [cloth], [mesh] = document["materials"], document["meshes"]
    cloth["name"] = "Cloth é"
    document["materials"].append({**cloth, "name": "Trim", "pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}})
    document["meshes"].append({"primitives": [{**mesh["primitives"][0], "material": 1}]})
    document["nodes"] = [{"mesh": i, "name": f"n{i}", "translation": [2 * i - 1, 0, 0]} for i in range(2)]
    document["scenes"] = [{"nodes": [0, 1]}]
    change(document)
    return write(path, json.dumps(document))


def pair_colors(picture):
    return [tuple(picture[32, x, :3].tolist()) for x in (16, 48)]


def probe(video):
    ran = subprocess.run(["ffprobe", "-of", "json", "-show_streams", "-count_frames", video], capture_output=True)
    [stream] = json.loads(ran.stdout)["streams"]
    return stream


def video_frames(video, *decoder):
    """As a player that follows its tags shows them."""
    stream = probe(video)
    output = ["-sws_flags", "accurate_rnd+full_chroma_int", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    data = subprocess.run(["ffmpeg", "-nostdin", *decoder, "-i", video, *output], capture_output=True).stdout
    return np.frombuffer(data, np.uint8).reshape(-1, stream["height"], stream["width"], 4).astype(int)
