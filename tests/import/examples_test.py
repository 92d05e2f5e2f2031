"""The committed example models are what their generator writes, up to rounding and the choice of compressor."""

import json
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def content(path):
    """A GLB's JSON, with the numbers of each accessor and the samples of each image in place of where they lie."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    views = [binary[view["byteOffset"] :][: view["byteLength"]] for view in gltf.pop("bufferViews")]
    del gltf["buffers"]
    for accessor in gltf["accessors"]:
        code = {5121: "B", 5123: "H", 5126: "f"}[accessor["componentType"]]
        accessor["numbers"] = memoryview(views[accessor["bufferView"]]).cast(code).tolist()
    for image in gltf.get("images", []):
        png = views[image["bufferView"]]
        image["samples"] = zlib.decompress(png[png.index(b"IDAT") + 4 :])
    return gltf


def differences(a, b, path=""):
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        for key in a:
            yield from differences(a[key], b[key], f"{path}/{key}")
    elif a == b:
        return
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        for index, pair in enumerate(zip(a, b, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif isinstance(a, bytes) and len(a) == len(b):
        if sum(x != y for x, y in zip(a, b, strict=True)) > len(a) / 1000:
            yield path
    elif not (isinstance(a, float) and abs(a - b) < 1e-5):
        yield path


class Examples(unittest.TestCase):
    def test_the_generator_reproduces_them(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            subprocess.run([sys.executable, EXAMPLES / "generate_models.py", folder], check=True)
            names = sorted(path.relative_to(folder) for path in folder.rglob("*.glb"))
            names.remove(Path("uploads/armchair.glb"))  # It is cut short on purpose.
            self.assertIn(Path("showroom.glb"), names)
            for model in names:
                with self.subTest(model):
                    self.assertEqual(list(differences(content(folder / model), content(EXAMPLES / model)))[:5], [])


if __name__ == "__main__":
    unittest.main()
