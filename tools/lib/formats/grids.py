"""A wavy grid of any size, in the formats that no packaged writer here has."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_TILE = 100  # Cells along a side. A mesh of 3DS has at most 65,535 faces.


def _tiles(triangles: int) -> Iterator[tuple[NDArray[np.float32], NDArray[np.uint16]]]:
    y, x = np.mgrid[: _TILE + 1, : _TILE + 1]
    first = (y * (_TILE + 1) + x)[:-1, :-1].reshape(-1, 1)
    faces = (first + np.array([0, 1, _TILE + 2, 0, _TILE + 2, _TILE + 1])).reshape(-1, 3).astype(np.uint16)
    for tile in range(triangles // len(faces)):
        u, v = x + tile % 8 * _TILE, y + tile // 8 * _TILE
        yield (np.stack([u, v, 9 * np.sin(u / 19) * np.cos(v / 23)], -1).reshape(-1, 3) / 800).astype(np.float32), faces


def _chunk(kind: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return struct.pack("<HI", kind, len(content) + 6) + content


def write_3ds(path: Path, triangles: int) -> None:
    objects = []
    for number, (points, faces) in enumerate(_tiles(triangles)):
        vertices = _chunk(0x4110, struct.pack("<H", len(points)), points.tobytes())
        corners = _chunk(0x4120, struct.pack("<H", len(faces)), np.pad(faces, ((0, 0), (0, 1))).tobytes())
        objects.append(_chunk(0x4000, b"%d\0" % number, _chunk(0x4100, vertices, corners)))
    path.write_bytes(_chunk(0x4D4D, _chunk(0x3D3D, *objects)))


def write_amf(path: Path, triangles: int) -> None:
    with path.open("w") as file:
        file.write('<amf unit="meter">')
        for number, (points, faces) in enumerate(_tiles(triangles)):
            file.write(f'<object id="{number}"><mesh><vertices>')
            for x, y, z in points.tolist():
                file.write(f"<vertex><coordinates><x>{x:g}</x><y>{y:g}</y><z>{z:g}</z></coordinates></vertex>")
            file.write("</vertices><volume>")
            for a, b, c in faces.tolist():
                file.write(f"<triangle><v1>{a}</v1><v2>{b}</v2><v3>{c}</v3></triangle>")
            file.write("</volume></mesh></object>")
        file.write("</amf>")


def write_obj(path: Path, triangles: int) -> None:
    with path.open("w") as file:
        for number, (points, faces) in enumerate(_tiles(triangles)):
            np.savetxt(file, points, "v %g %g %g")
            np.savetxt(file, faces.astype(int) + number * len(points) + 1, "f %d %d %d")
