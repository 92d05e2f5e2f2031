"""Which other files a model needs. It follows renderer/import/named_files.cpp, which names them on the server."""

import json
import posixpath
import re
import struct
from collections.abc import Iterator
from urllib.parse import unquote

_BOM = b"\xef\xbb\xbf"
_ABSOLUTE = re.compile(r"[/\\]|.:[/\\]")
_LIBRARY = re.compile(r"\S.*?(?:\.mtl\"?(?=\s|$)|$)", re.IGNORECASE)
_NUMBER = r"(?:\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?=\s))"
# Every option has one value, and a few may have more numbers after it.
_TEXTURE_OPTIONS = re.compile(rf"^(?:(?:-[ost]\s+\S+{_NUMBER}{{0,2}}|-mm\s+\S+{_NUMBER}?|-\S*\s+\S+)\s*)*")
_TEXTURE_KEYWORDS = rb"(?i:bump|norm|map_(?:bump|d|kd|ke|pm|pr))"


def named_files(name: str, data: bytes) -> list[str]:
    """The files that this one names directly. All names are relative to the model's folder.

    A damaged file names nothing: the server meets the same damage, and reports it.
    """
    text = data.removeprefix(_BOM)
    start = text[:4096].lstrip()
    if name.lower().endswith(".mtl"):
        paths = [_TEXTURE_OPTIONS.sub("", line) for line in _statements(text, _TEXTURE_KEYWORDS)]
    elif data.startswith(b"glTF") or start.startswith(b"{"):
        return sorted(set(_named_by_gltf(name, text)))
    elif start[:4].lower().rstrip() == b"ply":
        paths = _statements(text[: text.find(b"end_header")], rb"comment[ \t]+(?i:texturefile)")[:1]
    elif name.lower().endswith(".obj") or _statements(text[: 1 << 16], b"v"):
        paths = [path for line in _statements(text, b"mtllib") for path in _LIBRARY.findall(line)]
    else:
        return []
    return sorted({_resolve_path(name, path) for path in paths if path})


def _statements(text: bytes, keyword: bytes) -> list[str]:
    """The rest of each line that starts with the keyword."""
    found = []
    # Searching for the keyword, not for each line's start, is many times faster through a large mesh.
    for match in re.finditer(keyword + rb"[ \t]+([^\r\n]*)", text):
        before = text[max(match.start() - 256, 0) : match.start()].rstrip(b" \t")
        if not before or before.endswith((b"\r", b"\n")):
            found.append(match[1].strip().decode(errors="surrogateescape"))
    return found


def _named_by_gltf(name: str, data: bytes) -> Iterator[str]:
    try:
        if data.startswith(b"glTF"):
            data = data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]
        text = data.removeprefix(_BOM).rstrip(b"\0").decode(errors="surrogateescape")
        document = json.loads(text)
        uris = [item.get("uri") for array in ("buffers", "images") for item in document.get(array, ())]
    except (ValueError, TypeError, AttributeError, RecursionError, struct.error):
        return
    for uri in uris:
        if isinstance(uri, str) and uri and uri[:5].lower() != "data:" and "://" not in uri:
            path = unquote(uri, errors="surrogateescape")
            yield _beside("" if _ABSOLUTE.match(path) else name, path)


def _resolve_path(name: str, path: str) -> str:
    """An exporter's absolute path stands for a file beside the one that names it."""
    if len(path) > 1 and path[0] == path[-1] == '"':
        path = path[1:-1]
    return _beside(name, re.split(r"[/\\]", path)[-1] if _ABSOLUTE.match(path) else path)


def _beside(name: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), path.replace("\\", "/")))
