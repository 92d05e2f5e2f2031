"""Whatever in a file looks like the name of a picture, a mesh or a layer. It follows renderer/import/mentions.cpp."""

import re
import struct

import lz4.block  # type: ignore[import-untyped]

_MENTIONING = (".3ds", ".dae", ".fbx", ".urdf", ".usd", ".usda", ".usdc")
# What is looked ahead at may belong to the ending, or to whatever follows it in a binary file.
_ENDING = re.compile(
    rb"\.(?:3ds|3mf|bmp|dae|fbx|gif|glb|gltf|jpe?g|ktx2|obj|off|ply|png|step|stl|stp|tga|tif(?=(f?))|usd(?=([acz]?))|webp)",
    re.IGNORECASE,
)
_LONGEST_PATH = 1024
_MOST_TOKEN_BYTES = 256 << 20


def may_mention_files(name: str) -> bool:
    return name.lower().endswith(_MENTIONING)


def mentioned_paths(data: bytes) -> set[str]:
    if data.startswith(b"PXR-USDC"):
        data = _crate_tokens(data) or data
    paths = set()
    for match in _ENDING.finditer(data):
        for end in {match.end(), match.end() + len(match[1] or match[2] or b"")}:
            # An apostrophe or an "@" is part of the name, unless one follows the name too.
            closer = data[end : end + 1] if data[end : end + 1] in b"@'" else b""
            before = data[max(match.start() - _LONGEST_PATH, 0) : match.start()]
            path = re.split(rb'[\0-\x1f"<>%s]' % closer, before)[-1] + data[match.start() : end]
            paths.add(
                path.strip(b" ").replace(b"&apos;", b"'").replace(b"&amp;", b"&").decode(errors="surrogateescape")
            )
    return paths


def _crate_tokens(data: bytes) -> bytes:
    """Binary USD keeps its text in one LZ4 block, in the first section of its table of contents."""
    try:
        (contents,) = struct.unpack_from("<Q", data, 16)
        (section,) = struct.unpack_from("<Q", data, contents + 24)
        size, packed = struct.unpack_from("<QQ", data, section + 8)
        block = data[section + 25 : section + 24 + packed]
        return bytes(lz4.block.decompress(block, size)) if size <= _MOST_TOKEN_BYTES else b""
    except (struct.error, OverflowError, ValueError, lz4.block.LZ4BlockError):
        return b""
