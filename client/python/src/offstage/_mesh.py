"""A mesh's arrays, which go into its message as bytes, with no Python object for each number."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from offstage.errors import InvalidJobError
from offstage.v1.job_pb2 import Mesh

ROW_LENGTHS = {"positions": (3,), "indices": (3,), "normals": (3,), "colors": (3, 4), "uvs": (2,)}


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _linear(levels: NDArray[Any]) -> NDArray[Any]:
    """Alpha stays as it is."""
    shares = levels / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return np.concatenate([linear[..., :3], shares[..., 3:]], axis=-1)


def set_array(mesh: Mesh, name: str, value: Any, at: str) -> None:
    """Flat, or with a row for each vertex or triangle. Colours of uint8 are sRGB levels."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InvalidJobError(f"{at} has rows of different lengths") from None
    if array.dtype.kind not in "iuf":
        raise InvalidJobError(f"{at} must be an array of numbers")
    levels = name == "colors" and array.dtype == np.uint8
    if array.size and (array.ndim != 1 or levels) and (array.ndim < 2 or array.shape[-1] not in ROW_LENGTHS[name]):
        lengths = " or ".join(map(str, ROW_LENGTHS[name]))
        raise InvalidJobError(f"{at} has the shape {array.shape}, but its last axis must have the length {lengths}")
    if name == "indices" and not np.all((array >= 0) & (array <= 0xFFFFFFFF) & (array == array // 1)):
        raise InvalidJobError(f"{at} must be whole numbers from 0 to 4294967295")
    data = np.asarray(_linear(array) if levels else array, "<u4" if name == "indices" else "<f4").tobytes()
    fields: Any = Mesh.DESCRIPTOR.fields_by_name
    mesh.ClearField(fields[name].name)
    mesh.MergeFromString(_varint(fields[name].number << 3 | 2) + _varint(len(data)) + data)


def set_texels(mesh: Mesh, picture: Any, at: str) -> None:
    array = np.asarray(picture)
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (3, 4):
        raise InvalidJobError(f"{at} must be a path, or uint8 of the shape (height, width, 3 or 4)")
    mesh.texels.height, mesh.texels.width = array.shape[:2]
    mesh.texels.rgba = np.dstack([array[..., :3], np.full(array.shape[:2], 255, np.uint8)]).tobytes()
