"""A rendered frame, as arrays or as files."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from offstage._files import write_whole
from offstage._job import StrPath
from offstage.errors import InvalidJobError
from offstage.v1 import frame_pb2
from offstage.v1.job_pb2 import Camera, Output

_SUFFIXES = {f".{name.lower()}": name.lower() for name, number in Output.Format.items() if number} | {".jpg": "jpeg"}


def _normals(stored: NDArray[Any], _: frame_pb2.OutputData) -> NDArray[np.float32]:
    normal = stored[..., :3] / 127.5 - 1
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    return np.where(stored[..., 3:] > 0, normal, 0).astype(np.float32)


# How a kind's array comes from the values of a picture file. One that is not here is as stored.
_FROM_PICTURE: dict[str, Callable[[NDArray[Any], frame_pb2.OutputData], NDArray[Any]]] = {
    "depth": lambda stored, output: np.asarray(stored / output.depth_scale, np.float32),
    "normal": _normals,
    "id": lambda stored, _: stored.astype(np.uint32),
}


@dataclass(frozen=True, eq=False)
class FrameCamera:
    """The camera that was used, with nothing left automatic."""

    width: int
    height: int
    intrinsics: NDArray[np.float64]
    """OpenCV's 3x3 matrix. An orthographic camera's focal lengths are pixels a metre."""
    world_from_camera: NDArray[np.float64]
    """4x4, in the camera axes that `axes` names."""
    axes: str
    """Either "opencv" or "gltf"."""
    orthographic: bool
    clip_near: float
    clip_far: float
    target: NDArray[np.float64]
    distortion: NDArray[np.float64]
    """OpenCV's coefficients. There are none without distortion."""
    fisheye: bool

    @property
    def camera_from_world(self) -> NDArray[np.float64]:
        return np.linalg.inv(self.world_from_camera).astype(np.float64)


@dataclass(frozen=True, eq=False)
class IdEntry:
    """An object, or one of its nodes, in the id output."""

    id: int
    object: int
    """Its place among the job's objects."""
    label: str
    node: int | None
    node_name: str
    pixels: int
    box: tuple[int, int, int, int] | None
    """As in COCO: x, y, width and height. None if no pixel shows it."""
    camera_from_object: NDArray[np.float64]
    amodal_pixels: int | None
    """With the amodal output: those that it would have alone, the box around them, and the share that shows."""
    amodal_box: tuple[int, int, int, int] | None
    visible_share: float | None


class Frame:
    """One frame's outputs, each decoded when it is first used. A notebook shows it as a picture."""

    def __init__(self, message: frame_pb2.Frame, files: list[bytes | bytearray]) -> None:
        self.message = message
        """All that the server said about the frame, without the outputs' data."""
        self.files = files
        """The bytes of each output's file, in the order of the job's outputs."""
        self.index: int = message.index
        self.view_index: int = message.view_index
        self.view_name: str = message.view_name
        self.step: int = message.step
        self.variant: str = message.variant
        self.time: float | None = message.time if message.HasField("time") else None
        self.warnings: list[str] = list(message.warnings)
        self._arrays: dict[str, NDArray[Any]] = {}

    def array(self, kind: str) -> NDArray[Any]:
        """The output of any kind that Output.Kind names. Each is an attribute too."""
        kind = kind.lower()
        if kind not in self._arrays:
            self._arrays[kind] = self._decode(kind)
        return self._arrays[kind]

    if not TYPE_CHECKING:  # Or no misspelt attribute would be reported. The properties below only add types.

        def __getattr__(self, name: str) -> NDArray[Any]:
            if name.islower() and name.upper() in Output.Kind.DESCRIPTOR.values_by_name:
                return self.array(name)
            raise AttributeError(f"'Frame' object has no attribute {name!r}")

    @cached_property
    def color(self) -> NDArray[np.uint8]:
        """(height, width, 4): sRGB with straight alpha."""
        return self.array("color")

    @cached_property
    def linear_color(self) -> NDArray[np.float32]:
        """(height, width, 4): after exposure, before bloom, tone map and background."""
        return self.array("linear_color")

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """(height, width): metres along the view axis, and 0 where nothing is hit."""
        return self.array("depth")

    @cached_property
    def normal(self) -> NDArray[np.float32]:
        """(height, width, 3): unit vectors in world space, and 0 where nothing is hit."""
        return self.array("normal")

    @cached_property
    def id(self) -> NDArray[np.uint32]:
        """(height, width): the ids that `ids` lists, and 0 where nothing is hit."""
        return self.array("id")

    @cached_property
    def albedo(self) -> NDArray[np.float32]:
        """(height, width, 3): the linear base colour."""
        return self.array("albedo")

    @cached_property
    def position(self) -> NDArray[np.float32]:
        """(height, width, 3): metres in the world, and 0 where nothing is hit."""
        return self.array("position")

    @cached_property
    def flow(self) -> NDArray[np.float32]:
        """(height, width, 2): x and y, in pixels, to where each point will be."""
        return self.array("flow")

    @cached_property
    def amodal(self) -> NDArray[np.bool_]:
        """(height, width, len(ids)): where each would show if it were alone."""
        return self.array("amodal")

    @property
    def png(self) -> bytes:
        """The colour output as a PNG file."""
        return self.data("color", "png")

    @cached_property
    def ids(self) -> list[IdEntry]:
        """Every object or node, seen or not. It needs the id or the amodal output."""
        if not self.message.ids:
            self._outputs("id")
        return [
            IdEntry(
                id=entry.id,
                object=entry.object,
                label=entry.label,
                node=entry.node if entry.HasField("node") else None,
                node_name=entry.node_name,
                pixels=entry.pixels,
                box=_box(entry.box),
                camera_from_object=np.array(entry.camera_from_object).reshape(4, 4),
                amodal_pixels=entry.amodal_pixels if entry.HasField("amodal_pixels") else None,
                amodal_box=_box(entry.amodal_box),
                visible_share=entry.visible_share if entry.HasField("visible_share") else None,
            )
            for entry in self.message.ids
        ]

    @cached_property
    def camera(self) -> FrameCamera:
        camera = self.message.camera
        k = camera.intrinsics
        return FrameCamera(
            width=camera.width,
            height=camera.height,
            intrinsics=np.array([[k.fx, 0, k.cx], [0, k.fy, k.cy], [0, 0, 1]]),
            world_from_camera=np.array(camera.world_from_camera).reshape(4, 4),
            axes=Camera.Axes.Name(camera.axes).lower(),
            orthographic=camera.orthographic,
            clip_near=camera.clip_near,
            clip_far=camera.clip_far,
            target=np.array(camera.target),
            distortion=np.array(camera.distortion.coefficients),
            fisheye=camera.distortion.fisheye,
        )

    @property
    def statistics(self) -> frame_pb2.Statistics:
        return self.message.statistics

    def data(self, kind: str = "color", format: str = "png") -> bytes:
        """An output as the bytes of a file.

        A format that the job did not ask for is converted here if it is NPY, or PNG, JPEG or WebP for colour.
        """
        kind, format = kind.lower(), format.lower()
        outputs = self._outputs(kind)
        if format in outputs:
            return bytes(self.files[outputs[format]])
        file = io.BytesIO()
        if format == "npy":
            np.save(file, self.array(kind))
        elif kind == "color" and format in ("png", "webp"):
            Image.fromarray(self.color).save(file, format, quality=90)
        elif kind == "color" and format == "jpeg":
            picture = Image.fromarray(self.color)
            white = Image.new("RGBA", picture.size, "white")
            Image.alpha_composite(white, picture).convert("RGB").save(file, format, quality=90)
        else:
            raise InvalidJobError(f'the frame has no {kind} as {format}: add "{kind}.{format}" to the job\'s outputs')
        return file.getvalue()

    def save(self, path: StrPath, kind: str | None = None) -> None:
        """Writes an output in the format that the path ends in. Readers never see part of a file.

        By default it is the colour, which for OpenEXR is linear_color.
        """
        path = Path(path)
        kind = kind or ("linear_color" if path.suffix.lower() == ".exr" else "color")
        if path.suffix.lower() not in _SUFFIXES:
            raise InvalidJobError(f'"{path}" must end in one of {", ".join(_SUFFIXES)}')
        write_whole(path, self.data(kind, _SUFFIXES[path.suffix.lower()]))

    def __repr__(self) -> str:
        outputs = ", ".join(".".join(_names(output)) for output in self.message.outputs)
        return f"<offstage.Frame {self.index}: {self.camera.width}x{self.camera.height}, {outputs}>"

    def _repr_png_(self) -> bytes | None:
        return self.png if any(output.kind == Output.COLOR for output in self.message.outputs) else None

    def _outputs(self, kind: str) -> dict[str, int]:
        """Where each format of this kind is among the outputs."""
        names = [_names(output) for output in self.message.outputs]
        found = {name[1]: index for index, name in reversed(list(enumerate(names))) if name[0] == kind}
        if not found:
            raise InvalidJobError(f'the frame has no {kind} output: add "{kind}" to the job\'s outputs')
        return found

    def _decode(self, kind: str) -> NDArray[Any]:
        outputs = self._outputs(kind)
        format = next((format for format in ("npy", "png", "webp", "jpeg") if format in outputs), None)
        if format is None:
            raise InvalidJobError(f'the frame has {kind} only as EXR: add "{kind}" to the job\'s outputs for an array')
        file = self.files[outputs[format]]
        if format == "npy":
            return _array_in(file).view(bool) if kind == "amodal" else _array_in(file)
        picture = _open_picture(io.BytesIO(file), format)
        if kind == "color":
            return np.array(picture.convert("RGBA"))
        stored = np.array(picture)
        convert = _FROM_PICTURE.get(kind)
        return convert(stored, self.message.outputs[outputs[format]]) if convert else stored


def _box(box: Sequence[int]) -> tuple[int, int, int, int] | None:
    return (box[0], box[1], box[2], box[3]) if box else None


@lru_cache
def _layout(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    shape, _, dtype = np.lib.format.read_array_header_1_0(io.BytesIO(header))
    return shape, dtype


def _array_in(npy: bytes | bytearray) -> NDArray[Any]:
    """It shares a bytearray's memory, where np.load() would copy it twice."""
    start = 10 + int.from_bytes(npy[8:10], "little")
    shape, dtype = _layout(bytes(npy[8:start]))
    return np.frombuffer(npy if isinstance(npy, bytearray) else bytearray(npy), dtype, offset=start).reshape(shape)


def _names(output: frame_pb2.OutputData) -> tuple[str, str]:
    return Output.Kind.Name(output.kind).lower(), Output.Format.Name(output.format).lower()


def _open_picture(file: io.BytesIO, format: str) -> Image.Image:
    """Image.open() would take the largest frames for decompression bombs."""
    Image.init()
    return Image.OPEN[format.upper()][0](file, "")
