"""F3D, through its Python API. It has no MSAA, so it gets its cheapest antialiasing, and it gives no depth or ids."""

from collections.abc import Iterator
from pathlib import Path

import f3d  # type: ignore[import-not-found]
import numpy as np

from benchmark.renderers import Arrays, Frame
from benchmark.renderers.peers import deliver, opengl_identity
from benchmark.task import FOV, Identity, Setup, Shot


class F3d:
    def __init__(self, setup: Setup) -> None:
        f3d.Log.set_verbose_level(f3d.Log.VerboseLevel.ERROR)
        self._engine = f3d.Engine.create_egl()
        self._engine.window.size = setup.width, setup.height
        self._engine.window.set_use_hdri_cache(not setup.one_picture)  # Filling it means writing about 100 MB.
        self._engine.options.update(
            {
                "render.hdri.file": str(setup.environment),
                "render.hdri.ambient": True,
                "render.background.color": [0.0, 0.0, 0.0],
                "render.effect.antialiasing.mode": "fxaa",
                "render.effect.tone_mapping": True,
                "ui.loader_progress": False,
            }
        )
        self._model: Path | None = None

    def identity(self) -> Identity:
        return opengl_identity(f3d.__version__)

    def render(self, shots: list[Shot], png: bool) -> Iterator[Frame]:
        return deliver(map(self._draw, shots), png)

    def _draw(self, shot: Shot) -> Arrays:
        scene, window = self._engine.scene, self._engine.window
        if shot.model != self._model:
            scene.clear()
            # Only the environment shines. A scene with no light would be given five, and be slower.
            scene.remove_all_lights()
            scene.add_light(f3d.LightState(intensity=0.0))
            scene.add(shot.model)
            self._model = shot.model
        window.camera.state = f3d.CameraState(shot.camera.eye, shot.camera.target, (0, 1, 0), FOV)
        image = window.render_to_image(no_background=True)
        return {"color": np.frombuffer(image.content, np.uint8).reshape(image.height, image.width, 4)[::-1]}
