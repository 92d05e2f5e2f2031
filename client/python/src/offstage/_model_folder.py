"""Finding the files that a model names, without leaving its folder. It follows client/lib/model_files.cpp."""

import contextlib
import itertools
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

_MOST_ENTRIES_SEARCHED = 20_000  # A model may lie in a home folder.


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.casefold())


class ModelFolder:
    def __init__(self, folder: Path, readable_folders: Iterable[Path]) -> None:
        self._folder = folder.resolve()
        self._roots = [self._folder, *readable_folders]
        self._by_name: dict[Path, dict[str, list[str]]] = {}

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

    def likeliest_file(self, name: str) -> Path | None:
        """The file below a root whose path ends most as the name does, if there is just one. With every link followed.

        Of equals, one in the model's folder wins.
        """
        ranked = defaultdict(set)
        parts = name.split("/")
        for root in self._roots:
            if root not in self._by_name:
                self._by_name[root] = _files_below(root)
            # A root too large to search may still be the package that the name starts with, or hold it.
            direct = filter(os.path.isfile, (str(root.joinpath(*parts[start:])) for start in (1, 2)))
            for file in (*self._by_name[root].get(_folded(parts[-1]), ()), *direct):
                ranked[_shared_parts(parts, Path(file).parts), root is self._folder].add(os.path.realpath(file))
        best = ranked[max(ranked)] if ranked else set()
        return Path(best.pop()) if len(best) == 1 else None


def _shared_parts(one: Sequence[str], other: Sequence[str]) -> int:
    alike = (_folded(a) == _folded(b) for a, b in zip(reversed(one), reversed(other), strict=False))
    return len(list(itertools.takewhile(bool, alike)))


def _files_below(folder: Path) -> dict[str, list[str]]:
    """By name. Empty if the folder holds too much, since no name is then known to be the only one."""
    files = defaultdict(list)
    waiting, count = [str(folder)], 0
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
