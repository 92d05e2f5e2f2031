"""One module for each renderer. Only the one that is asked for is imported, so none pays for another's libraries."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from numpy.typing import NDArray

from benchmark.task import F3D, PYRENDER, Identity, Setup, Shot

Arrays = dict[str, NDArray[Any]]  # By output: "color" (RGBA), "depth" (metres) and "id".


@dataclass
class Frame:
    arrays: Arrays = field(default_factory=dict)
    pngs: dict[str, bytes] = field(default_factory=dict)
    stages: dict[str, float] = field(default_factory=dict)
    ready: float = field(default_factory=time.perf_counter)  # It may then wait for its turn to be handed on.


class Renderer(Protocol):
    def identity(self) -> Identity: ...

    def render(self, shots: list[Shot], png: bool) -> Iterator[Frame]:
        """A frame for each shot, in order. The last model stays loaded."""


def open_renderer(setup: Setup) -> Renderer:
    if setup.renderer == F3D:
        from benchmark.renderers.f3d import F3d

        return F3d(setup)
    if setup.renderer == PYRENDER:
        from benchmark.renderers.pyrender import Pyrender

        return Pyrender(setup)
    from benchmark.renderers.offstage import Offstage

    return Offstage(setup)
