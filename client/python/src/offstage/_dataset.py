"""Writes down the files that the frames of a dataset bring. It follows client/cli/dataset_files.cpp."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from offstage._files import write_whole
from offstage._frame import Frame
from offstage.errors import FileAccessError, InternalError


def write_frames(frames: Iterable[Frame], folder: Path, inputs: Iterable[Path]) -> int:
    """Returns how many there were."""
    protected = {path.resolve() for path in inputs}

    def save(name: str, data: bytes) -> None:
        if not re.fullmatch(r"\w[\w./]*", name, re.ASCII) or ".." in name:
            raise InternalError(f"the server sent {name!r} as the name of a dataset's file")
        if (folder / name).resolve() in protected:
            raise FileAccessError(f'"{folder / name}" is an input, so write the dataset to another folder')
        write_whole(folder / name, data)

    documents: dict[str, dict[str, bytes | list[bytes]]] = {}
    count = 0
    for frame in frames:
        count += 1
        for output, data in zip(frame.message.outputs, map(bytes, frame.files), strict=True):
            if not output.member:
                save(output.path, data)
            elif not output.adds_items:
                documents.setdefault(output.path, {})[output.member] = data
            elif (
                isinstance(items := documents.setdefault(output.path, {}).setdefault(output.member, []), list) and data
            ):
                items.append(data)
    for name, members in documents.items():
        lines = (
            json.dumps(member).encode() + b": " + (value if isinstance(value, bytes) else b"[%s]" % b",\n".join(value))
            for member, value in members.items()
        )
        save(name, b"{\n%s\n}\n" % b",\n".join(lines))
    return count
