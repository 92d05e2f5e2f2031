"""The files behind a job: found, hashed, and sent when a server asks."""

import functools
import hashlib
import io
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from offstage._job_names import BUILT_IN, named_fields
from offstage._model_folder import ModelFolder
from offstage._named_files import NamedFile, named_files
from offstage.errors import FileAccessError, LimitExceededError, MissingAssetError, warn
from offstage.v1.job_pb2 import Asset, File, RenderJob
from offstage.v1.service_pb2 import FileChunk

_CHUNK_BYTES = 1 << 20
_MAX_FILE_GIB = 8  # As in the C++ client.
# A file changed again within its file system's clock tick would look unchanged.
_SETTLED_SECONDS = 3


class _Summary(NamedTuple):
    sha256: str
    size: int
    names: list[NamedFile]


def _summarise(path: Path, name: str) -> _Summary:
    data = path.read_bytes()
    return _Summary(hashlib.sha256(data).hexdigest(), len(data), named_files(name, data))


@functools.lru_cache(maxsize=1 << 16)
def _remembered(path: Path, name: str, _state: tuple[int, ...]) -> _Summary:
    return _summarise(path, name)


def _summary(path: Path, name: str) -> _Summary:
    try:
        stat = path.stat()
        if not path.is_file():
            raise FileAccessError(f'cannot read "{path}": it is not a file')
        if stat.st_size > _MAX_FILE_GIB << 30:
            raise LimitExceededError(f'"{path}" has {stat.st_size} bytes, and the limit is {_MAX_FILE_GIB} GiB')
        if time.time() - max(stat.st_mtime, stat.st_ctime) < _SETTLED_SECONDS:
            return _summarise(path, name)
        return _remembered(path, name, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    except (OSError, ValueError) as error:
        raise FileAccessError(f'cannot read "{path}": {getattr(error, "strerror", error)}') from error


def _as_text(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="replace")


class Uploads:
    """Names a job's files by hash in its `assets`, and keeps where to find them.

    A name that the job's assets already have is taken from there, and any other is a path.
    """

    def __init__(self, job: RenderJob, environments: Iterable[str], readable_folders: Iterable[Path]) -> None:
        self._sources: dict[str, tuple[Path | bytes, int]] = {}
        self._readable = list(readable_folders)
        for asset in job.assets.values():
            self._add_inline(asset)
            for file in asset.files.values():
                self._add_inline(file)
        for name in dict.fromkeys(item.model for item in job.objects):
            if name and name not in job.assets:
                self._add_model(name, job.assets[name], job.placeholder_textures)
        others = {getattr(owner, field) for owner, field in named_fields(job)}
        for name in others.union(job.pictures, set(environments).difference(BUILT_IN)):
            if name and name not in job.assets:
                if name == job.environment.image and not (Path(name).suffix or Path(name).exists()):
                    raise FileAccessError(f'there is no "{name}"; the built-in environments are {", ".join(BUILT_IN)}')
                job.assets[name].sha256 = self._add_file(Path(name).absolute(), "").sha256

    def chunks(self, hashes: Iterable[str]) -> Iterator[FileChunk]:
        for sha256 in hashes:
            if sha256 not in self._sources:
                raise MissingAssetError(f"assets: neither the server nor the client has the file {sha256}")
            source, size = self._sources[sha256]
            try:
                with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
                    for offset in range(0, max(size, 1), _CHUNK_BYTES):
                        wanted = min(_CHUNK_BYTES, size - offset)
                        data = file.read(wanted)
                        if len(data) < wanted:
                            raise FileAccessError(f'"{source!s}" changed while it was being sent')
                        yield FileChunk(sha256=sha256, size=size, data=data)
            except OSError as error:
                raise FileAccessError(f'cannot read "{source!s}": {error.strerror}') from error

    def _add_inline(self, file: Asset | File) -> None:
        if file.data and not file.sha256:
            data = file.data
            file.ClearField("data")
            file.sha256 = hashlib.sha256(data).hexdigest()
            self._sources[file.sha256] = data, len(data)

    def _add_file(self, path: Path, name: str) -> _Summary:
        summary = _summary(path, name)
        self._sources[summary.sha256] = path, summary.size
        return summary

    def _add_model(self, model: str, asset: Asset, placeholders: bool) -> None:
        path = Path(model).absolute()
        summary = self._add_file(path, path.name)
        asset.sha256 = summary.sha256
        folder = ModelFolder(path.parent, self._readable)
        waiting = deque(summary.names)
        seen = {path.name}
        # Through a link to its own folder one file has endless names, so only its first may name others.
        listed = set()
        while waiting:
            name, was_absolute, guessed = waiting.popleft()
            if name in seen or "\0" in name:
                continue
            seen.add(name)
            file = folder.locate(name)
            lost = was_absolute and not (folder.permits(file) and os.path.isfile(file))
            moved = folder.likeliest_file(name) if lost else None
            file = moved or file
            if not folder.permits(file):
                if guessed:
                    continue
                problem = (
                    f'{model}: "{_as_text(name)}" leads outside the model\'s folder, so it was not read; '
                    "permit its folder with the client's allow_read"
                )
                if not placeholders:
                    raise FileAccessError(problem)
                warn(problem)
            elif os.path.isfile(file):  # The server knows whether one that is not there matters.
                summary = self._add_file(file, name)
                asset.files[_as_text(name)].sha256 = summary.sha256
                if file not in listed:
                    listed.add(file)
                    # What a moved file names has moved with it.
                    waiting.extend(new._replace(was_absolute=new.was_absolute or bool(moved)) for new in summary.names)
