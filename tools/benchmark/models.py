"""Where each workload's files come from: the corpus, or else the generator."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import trimesh  # type: ignore[import-not-found]
from numpy.typing import NDArray

from benchmark import generated
from benchmark.task import BenchmarkError

# Khronos samples that all three renderers can read, from a box to textured products.
THUMBNAILS = """
    AlphaBlendModeTest AnisotropyRotationTest AnisotropyStrengthTest AttenuationTest BoxVertexColors
    ClearCoatTest Cube EmissiveStrengthTest Fox GlassVaseFlowers IridescenceSuzanne MetalRoughSpheresNoTextures
    MultiUVTest NegativeScaleTest NormalTangentMirrorTest NormalTangentTest RiggedFigure SheenChair SheenCloth
    SpecularTest Suzanne TextureCoordinateTest TextureSettingsTest TextureTransformMultiTest ToyCar
    TransmissionRoughnessTest TransmissionTest TwoSidedPlane VertexColorTest WaterBottle
"""


def world_points(model: Path) -> NDArray[np.float64]:
    """Enough of a model's vertices to frame it."""
    scene = trimesh.load(model, force="scene", process=False, skip_materials=True)
    placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
    points = np.concatenate([trimesh.transform_points(scene.geometry[name].vertices, pose) for pose, name in placed])
    return np.asarray(points[:: 1 + len(points) // 100_000], np.float64)


class Models:
    def __init__(self, corpus: Path | None, cache: Path) -> None:
        self._corpus = corpus
        self._folder = cache / f"models-{hashlib.sha256(Path(generated.__file__).read_bytes()).hexdigest()[:12]}"

    def environment(self) -> Path:
        if self._corpus:
            return self._from_corpus("environments/lightroom_14b.hdr")
        return self._generated("lamps.hdr", generated.environment)

    def bottle(self) -> Path:
        if self._corpus:
            return self._sample("WaterBottle")
        return self.vase(68, 2048)

    def thumbnails(self) -> list[Path]:
        if self._corpus:
            return [self._sample(name) for name in THUMBNAILS.split()]
        texture_sizes = (0, 256, 512, 0, 512, 1024)
        return [
            self._generated(f"vase{n}.glb", partial(generated.textured_vase, n, 24 + 6 * n, texture_sizes[n % 6]))
            for n in range(30)
        ]

    def million_triangles(self) -> Path:
        return self._generated("million.glb", partial(generated.crowd, 2000, 25, 10))

    def table_top(self) -> Path:
        return self._generated("table.glb", partial(generated.crowd, 16, 50, 25))

    def lit_table_top(self, lights: int) -> Path:
        return self._generated(f"table-{lights}.glb", lambda: generated.with_lamps(self.table_top(), lights))

    def vase(self, sides: int, texture_size: int) -> Path:
        """It has about sides * sides triangles, and with a size three textures."""
        make = partial(generated.textured_vase, 0, sides, texture_size)
        return self._generated(f"vase-{sides}-{texture_size}.glb", make)

    def crowd(self, objects: int) -> Path:
        return self._generated(f"crowd-{objects}.glb", partial(generated.crowd, objects, 8, 6))

    def _sample(self, name: str) -> Path:
        return self._from_corpus(f"models/{name}/glTF/{name}.gltf", f"models/{name}/glTF-Binary/{name}.glb")

    def _from_corpus(self, *names: str) -> Path:
        assert self._corpus
        for name in names:
            if (self._corpus / name).is_file():
                return self._corpus / name
        raise BenchmarkError(f'OFFSTAGE_CORPUS is "{self._corpus}", which has no {" or ".join(names)}')

    def _generated(self, name: str, make: Callable[[], bytes]) -> Path:
        path = self._folder / name
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part")
            unfinished.write_bytes(make())
            unfinished.replace(path)
        return path
