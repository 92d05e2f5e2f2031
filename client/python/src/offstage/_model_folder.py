"""Finding the files that a model names, without leaving its folder. It follows client/lib/model_files.cpp."""

import contextlib
import functools
import os
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

_MOST_ENTRIES_SEARCHED = 20_000  # A model may lie in a home folder.


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.casefold())


class ModelFolder:
    def __init__(self, folder: Path, readable_folders: Iterable[Path]) -> None:
        self._folder = folder.resolve()
        self._roots = [self._folder, *readable_folders]

    def permits(self, file: Path) -> bool:
        return any(file.is_relative_to(root) for root in self._roots)

    def locate(self, name: str) -> Path:
        """With every link followed. Windows ignores letter case, and macOS how accents are written."""
        folder = self._folder
        for part in Path(name).parts:
            if not os.path.exists(folder / part) and os.access(folder, os.R_OK) and folder.is_dir():
                part = min((entry for entry in os.listdir(folder) if _folded(entry) == _folded(part)), default=part)
            folder /= part
        return Path(os.path.realpath(folder))

    def only_file_named(self, name: str) -> Path | None:
        """In the folder or below it, by the last part of the name. With every link followed."""
        files = self._by_name.get(_folded(posixpath.basename(name)), [])
        return Path(os.path.realpath(files[0])) if len(files) == 1 else None

    @functools.cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Empty if the folder holds too much, since no name is then known to be the only one."""
        files = defaultdict(list)
        waiting, count = [str(self._folder)], 0
        while waiting:
            with contextlib.suppress(PermissionError, FileNotFoundError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    count += 1
                    if count > _MOST_ENTRIES_SEARCHED:
                        return {}
                    if entry.name.startswith("."):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    elif os.path.isfile(entry.path):
                        files[_folded(entry.name)].append(entry.path)
        return files
