"""From what a caller passes to a RenderJob."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Final, TypeAlias, TypedDict

from offstage._fields import fill
from offstage._job_names import named_fields
from offstage.errors import FileAccessError, InvalidJobError
from offstage.v1.job_pb2 import (
    Asset,
    Camera,
    Environment,
    FrameRange,
    Light,
    Look,
    Object,
    ObjectChange,
    Output,
    RenderJob,
    View,
)

_PLACEMENTS: Final = ("orbit", "eye", "world_from_camera", "from_model")

StrPath: TypeAlias = str | os.PathLike[str]
Fields: TypeAlias = Mapping[str, Any]
"""A message's fields by name, as in a job file. Values may also be paths, NumPy arrays and messages."""
Source: TypeAlias = StrPath | bytes | Object | Sequence[StrPath | Object | Fields] | RenderJob | Fields
"""A model's path or bytes, an object, a list of objects, or a whole job: a message, its fields or a .json file."""


class _SceneOptions(TypedDict, total=False):
    camera: Camera | Fields
    environment: Environment | Fields | StrPath
    lights: Sequence[Light | Fields]
    look: Look | Fields
    time: float | None
    flow_to: View | Fields


class ViewOptions(_SceneOptions, total=False):
    """The fields of a View."""

    name: str
    objects: Sequence[ObjectChange | Fields]


class JobOptions(_SceneOptions, total=False):
    """The fields of a RenderJob, and two more."""

    size: int | tuple[int, int]
    """Short for the camera's width and height."""
    environments: Sequence[StrPath]
    """Those that only a session's, a preview's or an iterator's views will name."""

    views: Iterable[View | Fields]
    turntable: int
    frame_rate: float
    duration: float
    loop: bool
    outputs: str | Sequence[str | Output | Fields]
    """Kinds such as "depth", with a format if they want one: "color.npy"."""
    id_mode: str | int
    translucency: str | int
    frames: int | range | slice | Sequence[int | range | slice | FrameRange | Fields]
    placeholder_textures: bool
    world_up: str | int
    all_variants: bool
    model_lights: str | int
    pictures: Sequence[StrPath]
    """Textures and backgrounds that only later views will name."""
    assets: Mapping[str, bytes | Asset | Fields]
    """Files in memory, by the names that the job gives in place of paths."""
    version: int


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in members:
        if name in fields:
            raise InvalidJobError(f'"{name}" is given twice in one object')
        fields[name] = value
    return fields


def load_job(path: StrPath) -> RenderJob:
    """Reads a job file. Its relative paths are taken from its own folder."""
    job = RenderJob()
    try:
        fields = json.loads(Path(path).read_bytes(), object_pairs_hook=_without_repeats)
        fill(job, fields)
    except OSError as error:
        raise FileAccessError(f'cannot read "{path}": {error.strerror}') from error
    except (ValueError, RecursionError) as error:
        raise InvalidJobError(f"{path}: {error}") from None

    def resolved(name: str) -> str:
        if name in job.assets or os.path.isabs(name):
            return name
        return os.path.join(os.path.dirname(path), name.replace("\\", "/"))

    for owner, field in named_fields(job):
        setattr(owner, field, resolved(getattr(owner, field)))
    job.pictures[:] = [resolved(name) for name in job.pictures]
    return job


def _make_way(camera: Camera, change: object) -> None:
    """A camera is placed in one way, so a change that places it replaces the others."""
    given = Camera()
    fill(given, change, "camera")
    placing = {field.name for field, _ in given.ListFields()}.intersection(_PLACEMENTS)
    for name in _PLACEMENTS:
        if placing and name not in placing:
            camera.ClearField(name)


def make_job(source: Source, options: Fields) -> RenderJob:
    """A new job, which shares nothing with the arguments. The options change the source's fields."""
    job = RenderJob()
    if isinstance(source, RenderJob):
        job.CopyFrom(source)
    elif isinstance(source, Mapping):
        fill(job, {"objects": source} if source.keys() & {"mesh", "shape", "model"} else source)
    elif isinstance(source, bytes | bytearray | memoryview):
        fill(job, {"objects": "model", "assets": {"model": source}})
    elif isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json":
        job = load_job(source)
    else:
        fill(job, {"objects": source})

    fields = dict(options)
    fields.pop("environments", None)
    size = fields.pop("size", None)
    if fields.get("camera") is not None:
        _make_way(job.camera, fields["camera"])
    fill(job, fields)
    if size is not None:
        sides = tuple(size) if isinstance(size, Iterable) else (size, size)
        if isinstance(size, str) or len(sides) != 2:
            raise InvalidJobError(f"size is {size!r}, but must be a number of pixels, or a width and a height")
        fill(job.camera, {"width": sides[0], "height": sides[1]}, "size")
    return job


def make_view(value: View | Fields, at: str, changes: Fields | None = None) -> View:
    view = View()
    if isinstance(value, View):
        view.CopyFrom(value)
    else:
        fill(view, value, at)
    fill(view, changes or {}, at)
    return view
