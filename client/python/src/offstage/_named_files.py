"""Which other files a model needs. It follows renderer/import/named_files.cpp, which names them on the server."""

import json
import posixpath
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from offstage._mentions import may_mention_files, mentioned_paths

_BOM = b"\xef\xbb\xbf"
_ABSOLUTE = re.compile(r"[/\\]|.:[/\\]")
_COMMENT = re.compile(r"(\.[0-9]*[^0-9\s.][^\s.]*)[ \t]+#.*", re.ASCII)
_LIBRARY = re.compile(r"\S.*?(?:\.mtl\"?(?=\s|$)|$)", re.ASCII | re.IGNORECASE)
_NUMBER = r"(?:\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?=\s))"
# Every option has one value, and a few may have more numbers after it.
_TEXTURE_OPTIONS = re.compile(rf"^(?:(?:-[ost]\s+\S+{_NUMBER}{{0,2}}|-mm\s+\S+{_NUMBER}?|-\S*\s+\S+)\s*)*", re.ASCII)
_PLY_HEADER_END = re.compile(rb"[\r\n][ \t]*end_header\s")
_TEXTURE_KEYWORDS = rb"(?i:bump|norm|map_(?:bump|d|kd|ke|pm|pr))"


class NamedFile(NamedTuple):
    name: str
    """Relative to the model's folder. One from a glTF may be absolute."""
    was_absolute: bool
    """So it tells where the file was on its author's machine, and perhaps not where it is."""
    guessed: bool = False
    """So the model may have no need of it."""


def named_files(name: str, data: bytes) -> list[NamedFile]:
    """The files that this one names directly, in order of their names.

    A damaged file names nothing: the server meets the same damage, and reports it.
    """
    if may_mention_files(name):
        names = {file for path in mentioned_paths(data) for file in _names_for_path(name, path)}
        return [NamedFile(file, bool(_ABSOLUTE.match(file)), True) for file in sorted(names - {"."})]
    found: dict[str, bool] = {}
    for file in _references(name, data):
        found[file.name] = found.get(file.name, False) or file.was_absolute
    return [NamedFile(*file) for file in sorted(found.items()) if file[0] != "."]


def _references(name: str, data: bytes) -> Iterator[NamedFile]:
    word = b"".join(_text_of(data[:4096]).split(maxsplit=1)[:1]).lower()
    paths = []
    if name.lower().endswith(".mtl"):
        paths = [_unescaped(_TEXTURE_OPTIONS.sub("", line)) for line in _path_statements(data, _TEXTURE_KEYWORDS)]
    elif _is_binary_stl(data) or data.startswith((b"PK\3\4", b"PK\5\6")):
        return
    elif data.startswith(b"glTF") or word.startswith(b"{"):
        yield from _named_by_gltf(name, data)
    elif word == b"ply":
        end = _PLY_HEADER_END.search(data)
        paths = _statements(data[: end.start() if end else None], rb"comment[ \t]+(?i:texturefile)")
    elif word == b"solid" or name.lower().endswith(".stl"):
        return
    elif name.lower().endswith(".obj") or _statements(_text_of(data[: 1 << 16]), b"v"):
        paths = [_unescaped(path) for line in _path_statements(data, b"mtllib") for path in _LIBRARY.findall(line)]
    yield from (_resolve_path(name, path) for path in paths if path)


def _text_of(data: bytes) -> bytes:
    return data.removeprefix(_BOM).rstrip(b"\0\x1a \t\r\n")


def _unescaped(path: str) -> str:
    return path.replace("\\ ", " ")


def _is_binary_stl(data: bytes) -> bool:
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def _path_statements(data: bytes, keyword: bytes) -> list[str]:
    """A "#" starts a comment only after a file's extension, since names such as "Map #3.png" are common."""
    return [_COMMENT.sub(r"\1", line) for line in _statements(_text_of(data), keyword)]


def _statements(text: bytes, keyword: bytes) -> list[str]:
    """The rest of each line that starts with the keyword."""
    found = []
    # Searching for the keyword, not for each line's start, is many times faster through a large mesh.
    for match in re.finditer(keyword + rb"[ \t]+([^\r\n]*)", text):
        before = text[max(match.start() - 256, 0) : match.start()].rstrip(b" \t")
        if not before or before.endswith((b"\r", b"\n")):
            found.append(match[1].strip().decode(errors="surrogateescape"))
    return found


def _named_by_gltf(name: str, data: bytes) -> Iterator[NamedFile]:
    try:
        if data.startswith(b"glTF"):
            data = data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]
        document = json.loads(_text_of(data).decode(errors="surrogateescape"))
        uris = [item.get("uri") for array in ("buffers", "images") for item in document.get(array, ())]
    except (ValueError, TypeError, AttributeError, RecursionError, struct.error):
        return
    for uri in uris:
        if isinstance(uri, str) and uri and uri[:5].lower() != "data:" and "://" not in uri:
            path = unquote(uri, errors="surrogateescape")
            absolute = bool(_ABSOLUTE.match(path))
            yield NamedFile(_beside("" if absolute else name, path), absolute)


def _resolve_path(name: str, path: str) -> NamedFile:
    """An exporter's absolute path stands for a file beside the one that names it."""
    if len(path) > 1 and path[0] == path[-1] == '"':
        path = path[1:-1]
    absolute = bool(_ABSOLUTE.match(path))
    return NamedFile(_beside(name, re.split(r"[/\\]", path)[-1] if absolute else path), absolute)


def _names_for_path(name: str, path: str) -> Iterator[str]:
    scheme, mark, rest = path.partition("://")
    if mark and scheme.lower() not in ("file", "package", "model"):
        return
    if mark:
        path = rest if scheme.lower() == "file" else "/" + rest
    for spelling in (path, unquote(path, errors="surrogateescape")):
        if "\0" not in spelling:
            yield _beside("" if _ABSOLUTE.match(spelling) else name, spelling)
            yield _beside(name, re.split(r"[/\\]", spelling)[-1])


def _beside(name: str, path: str) -> str:
    normal = posixpath.normpath(posixpath.join(posixpath.dirname(name), path.replace("\\", "/")))
    return normal[1:] if normal.startswith("//") else normal
