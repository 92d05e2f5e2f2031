"""What the benchmark asks of a renderer's process, and what comes back."""

import re
from dataclasses import dataclass, field
from pathlib import Path

Vector = tuple[float, float, float]

OFFSTAGE = "offstage"  # With ambient occlusion off, as the peers have it.
OFFSTAGE_DEFAULT = "offstage-default"
F3D = "f3d"
PYRENDER = "pyrender"
PYBULLET = "pybullet"
MUJOCO = "mujoco"
ROBOT_PEERS = (PYBULLET, MUJOCO)
RENDERERS = (OFFSTAGE, OFFSTAGE_DEFAULT, F3D, PYRENDER)
PEERS = (F3D, PYRENDER)

FOV = 30.0  # Vertical, in degrees.


class BenchmarkError(Exception):
    """The run cannot go on, or its figures would mislead."""


@dataclass(frozen=True)
class Setup:
    """What stays the same for the life of a process."""

    renderer: str
    width: int
    height: int
    environment: Path
    ground_truth: bool = False  # Depth and ids as well as colour.
    adapter: str = "auto"
    server_arguments: tuple[str, ...] = ()
    one_picture: bool = False  # It ends after one picture, so a renderer may skip what only later ones gain from.


@dataclass(frozen=True)
class Camera:
    """+Y is up."""

    eye: Vector
    target: Vector
    radius: float  # Of a ball around the target that holds the scene, for clip planes.


@dataclass(frozen=True)
class Shot:
    model: Path
    camera: Camera


@dataclass(frozen=True)
class Batch:
    shots: list[Shot]
    png: bool  # Otherwise arrays.
    keep: Path | None = None  # A folder for the PNG files, which are named SHOT-OUTPUT.png.


@dataclass
class Timing:
    """Of one batch."""

    arrivals: list[float] = field(default_factory=list)  # Seconds from its start until each frame was in hand.
    stages: dict[str, float] = field(default_factory=dict)  # The server's milliseconds, summed over the frames.
    png_bytes: int = 0
    cpu_seconds: float = 0  # Of the process and its descendants.


@dataclass(frozen=True)
class Identity:
    version: str
    adapter: str
    software: bool

    def shares_adapter_with(self, other: "Identity") -> bool:
        """OpenGL and Vulkan name one adapter alike, up to what follows a slash or a bracket."""
        ours, theirs = (
            re.split(r"[/(]", identity.adapter.removeprefix("Mesa "))[0].strip() for identity in (self, other)
        )
        return ours == theirs
