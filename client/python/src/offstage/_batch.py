"""Many views as arrays, going and coming."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from offstage._frame import Frame
from offstage.errors import InvalidJobError
from offstage.v1.job_pb2 import Output, RenderJob, View
from offstage.v1.service_pb2 import ViewBatch

Joints = ArrayLike | Mapping[str, ArrayLike]


class Batch(dict[str, NDArray[Any]]):
    """An array for each kind of output, whose first axis runs over the views. Each is an attribute too."""

    def __getattr__(self, kind: str) -> NDArray[Any]:
        if kind not in self:
            raise AttributeError(f'the batch has no {kind} output: add "{kind}" to the session\'s outputs')
        return self[kind]

    def fill(self, stack: Frame, count: int) -> None:
        for output in stack.message.outputs:
            kind = Output.Kind.Name(output.kind).lower()
            views = stack.array(kind)
            if kind not in self:
                self[kind] = views if len(views) == count else np.empty((count, *views.shape[1:]), views.dtype)
            if self[kind] is not views:
                self[kind][stack.index : stack.index + len(views)] = views


def _array(name: str, value: Any, dimensions: int, shape: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(value, dtype="<f8")
    except (ValueError, TypeError):
        raise InvalidJobError(f"{name} must be an array of numbers, of the shape {shape}") from None
    if array.ndim != dimensions or (dimensions > 2 and array.shape[-2:] != (4, 4)):
        raise InvalidJobError(f"{name} has the shape {array.shape}, but must have {shape}")
    return array


def _index_of(job: RenderJob, which: int | str, name: str) -> int:
    found = [i for i, item in enumerate(job.objects) if item.label == which] if isinstance(which, str) else [int(which)]
    if len(found) != 1 or not 0 <= found[0] < len(job.objects):
        raise InvalidJobError(f"{name} has {which!r}, but must have the index or the label of just one object")
    return found[0]


def make_batch(
    job: RenderJob,
    view: View,
    cameras: ArrayLike | None,
    transforms: ArrayLike | None,
    joints: Joints | None,
    objects: Sequence[int | str] | None,
    robot: int | str | None,
) -> ViewBatch:
    listed = [objects] if isinstance(objects, str) else () if objects is None else objects
    batch = ViewBatch(view=view, objects=[_index_of(job, which, "objects") for which in listed])
    if len(set(batch.objects)) < len(batch.objects):
        raise InvalidJobError("objects names one object twice")
    if robot is not None:
        batch.robot = _index_of(job, robot, "robot")
    arrays, counts = {}, {}
    if cameras is not None:
        arrays["world_from_camera"] = _array("cameras", cameras, 3, "(views, 4, 4)")
    if transforms is not None:
        arrays["transforms"] = _array("transforms", transforms, 4, "(views, objects, 4, 4)")
    if isinstance(joints, Mapping):
        columns = {
            f"joints[{name!r}]": _array(f"joints[{name!r}]", column, 1, "(views,)") for name, column in joints.items()
        }
        counts = {name: len(column) for name, column in columns.items()}
        batch.joint_names.extend(joints)
        joints = np.column_stack([*columns.values()]) if len(set(counts.values())) == 1 else None
    if joints is not None:
        arrays["joints"] = _array("joints", joints, 2, "(views, joints)")
    names = {"world_from_camera": "cameras", "joints": next(iter(counts), "joints")}
    counts |= {names.get(name, name): len(array) for name, array in arrays.items()}
    if len(set(counts.values())) != 1:
        lengths = ", ".join(f"{name} has {count}" for name, count in counts.items()) or "there are none"
        raise InvalidJobError(f"a batch needs cameras, transforms or joints, for one number of views, but {lengths}")
    batch.count = next(iter(counts.values()))
    for name, array in arrays.items():
        setattr(batch, name, array.tobytes())
    return batch
