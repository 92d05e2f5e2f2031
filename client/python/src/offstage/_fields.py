"""Fills protobuf messages from Python values: mappings, paths, NumPy arrays and other messages.

Each mistake raises InvalidJobError with the field's path and what it expects.
"""

import base64
import difflib
import os
import reprlib
from collections.abc import Iterable, Mapping, MutableMapping, MutableSequence
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from offstage._mesh import ROW_LENGTHS, set_array, set_texels
from offstage.errors import InvalidJobError
from offstage.v1.job_pb2 import (
    Asset,
    CameraParent,
    Distortion,
    Environment,
    File,
    FrameRange,
    Intrinsics,
    Mesh,
    Object,
    Orbit,
    Output,
    Transform,
)

_FLOATS = (FieldDescriptor.TYPE_DOUBLE, FieldDescriptor.TYPE_FLOAT)


def fill(message: Message, value: object, at: str = "") -> None:
    """Changes `message` field by field. A list that is given replaces the message's, and None changes nothing."""
    if isinstance(value, Mesh) and isinstance(message, Mesh):
        return message.CopyFrom(value)
    descriptor: Any = message.DESCRIPTOR
    chosen: dict[str, str] = {}
    for key, item in _as_mapping(message, value, at).items():
        field = descriptor.fields_by_name.get(key) or descriptor.fields_by_camelcase_name.get(key)
        path = f"{at}.{key}" if at else str(key)
        if field is None:
            names = [known.name for known in descriptor.fields]
            close = difflib.get_close_matches(str(key), names, 1)
            hint = f'did you mean "{close[0]}"?' if close else f"it has {', '.join(names)}"
            raise InvalidJobError(f"{path} is not a field of {descriptor.name}; {hint}")
        if item is None:
            continue
        if field.containing_oneof and (other := chosen.setdefault(field.containing_oneof.name, key)) != key:
            raise InvalidJobError(f"{at or 'the job'} has {other} and {key}, but may have only one of them")
        _set(message, field, item, path)


def _fail(at: str, value: object, expected: str) -> NoReturn:
    raise InvalidJobError(f"{at or 'the job'} is {reprlib.repr(value)}, but must be {expected}") from None


def _as_mapping(message: Message, value: Any, at: str) -> Mapping[Any, Any]:
    """Expands the short forms that some messages have."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type(message)):
        return {field.name: item for field, item in value.ListFields()}
    if isinstance(message, Object | Environment) and isinstance(value, str | os.PathLike):
        return {"model" if isinstance(message, Object) else "image": value}
    if isinstance(message, Output) and isinstance(value, str):
        return dict(zip(("kind", "format"), value.split(".", 1), strict=False))
    if isinstance(message, Asset | File) and isinstance(value, bytes | bytearray | memoryview):
        return {"data": value}
    if isinstance(message, FrameRange) and isinstance(value, Integral):
        return {"first": value, "count": 1}
    if isinstance(message, FrameRange) and isinstance(value, range | slice) and value.step in (None, 1):
        first = value.start or 0
        return {"first": first, "count": None if value.stop is None else max(value.stop - first, 0)}
    if isinstance(message, Transform) and not isinstance(value, str):
        if len(matrix := _numbers(value, at)) != 16:
            _fail(at, value, "a 4x4 matrix, or a mapping such as {'translation': [0, 1, 0]}")
        return {"matrix": matrix}
    if isinstance(message, CameraParent) and isinstance(value, str):
        return {"node": value}
    if isinstance(message, Distortion):
        return {"coefficients": value, "fisheye": False}
    if isinstance(message, Orbit):
        if len(orbit := _numbers(value, at)) not in (2, 3):
            _fail(at, value, "theta, phi and optionally distance")
        return dict(zip(("theta", "phi", "distance"), orbit, strict=False))
    if isinstance(message, Intrinsics):
        k = _numbers(value, at)
        if len(k) == 9 and [k[1], k[3], *k[6:]] == [0, 0, 0, 0, 1]:
            k = [k[0], k[4], k[2], k[5]]
        if len(k) != 4:
            _fail(at, value, "fx, fy, cx and cy, or the matrix [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        return dict(zip(("fx", "fy", "cx", "cy"), k, strict=True))
    _fail(at, value, f"a mapping of the fields of {message.DESCRIPTOR.name}")


def _set(message: Message, field: Any, value: Any, at: str) -> None:
    current: Any = getattr(message, field.name)
    if isinstance(message, Mesh) and field.name in ROW_LENGTHS:
        set_array(message, field.name, value, at)
    elif isinstance(message, Mesh) and field.name == "texture" and not isinstance(value, str | os.PathLike):
        set_texels(message, value, at)
    elif isinstance(current, Message):
        current.SetInParent()
        fill(current, value, at)
    elif isinstance(current, MutableMapping):
        if not isinstance(value, Mapping):
            _fail(at, value, "a mapping")
        for key, item in value.items():
            if field.message_type.fields_by_name["value"].message_type:
                fill(current[as_text(key, at)], item, f"{at}[{key!r}]")
            elif len(numbers := _numbers(item, f"{at}[{key!r}]")) == 1:
                current[as_text(key, at)] = numbers[0]
            else:
                _fail(f"{at}[{key!r}]", item, "a number")
    elif isinstance(current, MutableSequence):
        message.ClearField(field.name)
        _extend(getattr(message, field.name), field, value, at)
    else:
        try:
            setattr(message, field.name, _scalar(field, value, at))
        except (ValueError, TypeError, OverflowError) as error:
            if isinstance(error, InvalidJobError):
                raise
            _fail(at, value, "a number" if field.type in _FLOATS else "a whole number from 0 to 4294967295")


def _extend(items: Any, field: Any, value: Any, at: str) -> None:
    if field.type == FieldDescriptor.TYPE_STRING:
        texts = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
        items.extend(as_text(text, at) for text in texts)
        return
    if field.message_type is None:
        items.extend(_numbers(value, at))
        return
    single = isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable)
    for index, item in enumerate([value] if single or (isinstance(value, range) and value.step == 1) else value):
        fill(items.add(), item, f"{at}[{index}]")


def _numbers(value: Any, at: str) -> list[float]:
    """One number, a list, or a matrix row by row."""
    try:
        numbers: list[float] = np.asarray(value, dtype=np.float64).ravel().tolist()
    except (ValueError, TypeError, OverflowError):
        _fail(at, value, "a list of numbers")
    return numbers


def as_text(value: object, at: str) -> str:
    if isinstance(value, os.PathLike) or (isinstance(value, Integral) and not isinstance(value, bool)):
        value = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    if not isinstance(value, str):
        _fail(at, value, "text")
    try:
        value.encode()
    except UnicodeEncodeError:
        _fail(at, value, "valid Unicode")
    return value


def _scalar(field: Any, value: Any, at: str) -> object:
    if field.type == FieldDescriptor.TYPE_STRING:
        return as_text(value, at)
    if field.type == FieldDescriptor.TYPE_BYTES:
        try:
            return base64.b64decode(value, "-_", validate=True) if isinstance(value, str) else bytes(memoryview(value))
        except (ValueError, TypeError):
            _fail(at, value, "bytes")
    if field.type == FieldDescriptor.TYPE_BOOL:
        if not isinstance(value, bool | np.bool_):
            _fail(at, value, "True or False")
        return bool(value)
    if field.enum_type is not None:
        if isinstance(value, bool) and "OFF" in field.enum_type.values_by_name:
            value = "on" if value else "off"
        for choice in field.enum_type.values:
            if str(value).upper() in (choice.name, str(choice.number)):
                return choice.number
        _fail(
            at, value, "one of " + ", ".join(choice.name.lower() for choice in field.enum_type.values if choice.number)
        )
    if isinstance(value, bool | np.bool_):
        raise TypeError
    if field.type in _FLOATS:
        return float(value)
    if isinstance(value, Real) and value != int(float(value)):
        raise ValueError
    return int(value)
