"""The processor time and memory of a process together with its descendants."""

import contextlib
import re
import threading
import time
from pathlib import Path
from typing import Any

import psutil  # type: ignore[import-untyped, import-not-found, unused-ignore]

# The share of one core that watching memory may take. Each look costs a few milliseconds.
CLOSE_SHARE = 0.05
LIGHT_SHARE = 0.005


class Usage:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._peak = 0

    def cpu_seconds(self) -> float:
        """A child that has ended counts in its parent."""
        total = 0.0
        for process in self._tree():
            with contextlib.suppress(psutil.NoSuchProcess):
                times = process.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total

    def peak_bytes(self) -> int:
        """The highest resident sum that was seen, or the kernel's own peak for one process if that is higher."""
        self._sample()
        for process in self._tree():
            with contextlib.suppress(OSError):
                for kilobytes in re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    self._peak = max(self._peak, 1024 * int(kilobytes))
        return self._peak

    def watch(self, done: threading.Event, closely: bool) -> None:
        pause = 0.05
        while not done.wait(pause):
            before = time.thread_time()
            self._sample()
            pause = max(0.02, (time.thread_time() - before) / (CLOSE_SHARE if closely else LIGHT_SHARE))

    def _sample(self) -> None:
        total = 0
        for process in self._tree():
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        self._peak = max(self._peak, total)

    def _tree(self) -> list[Any]:
        with contextlib.suppress(psutil.NoSuchProcess):
            return [self._root, *self._root.children(recursive=True)]
        return []
