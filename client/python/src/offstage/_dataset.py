"""Writes down the files that the frames of a dataset bring. It follows client/cli/dataset_files.cpp."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from offstage._files import write_whole
from offstage._frame import Frame
from offstage.errors import FileAccessError, InternalError


def write_frames(frames: Iterable[Frame], folder: Path) -> int:
    """Returns how many there were."""
    claimed: set[Path] = set()

    def claim(name: str) -> None:
        """Two datasets' files would pass for one."""
        if not re.fullmatch(r"\w[\w./]*", name, re.ASCII) or ".." in name:
            raise InternalError(f"the server sent {name!r} as the name of a dataset's file")
        top = folder / name.partition("/")[0]
        if top not in claimed and os.path.exists(top):
            raise FileAccessError(f'"{top}" is already there: remove it, or write the dataset to another folder')
        claimed.add(top)

    documents: dict[str, dict[str, bytes | list[bytes]]] = {}
    count = 0
    for frame in frames:
        count += 1
        for output in frame.message.outputs:
            claim(output.path)
        for output, data in zip(frame.message.outputs, map(bytes, frame.files), strict=True):
            if not output.member:
                write_whole(folder / output.path, data)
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
        write_whole(folder / name, b"{\n%s\n}\n" % b",\n".join(lines))
    return count
