"""Starts a renderer's process and gives it work."""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from benchmark.task import Batch, BenchmarkError, Identity, Setup, Timing
from benchmark.usage import Usage

STOP_SECONDS = 30


def variables(caches: Path, adapter: str, egl_device: int) -> dict[str, str]:
    """Every cache on disk goes under `caches`: the renderer's own, Mesa's and NVIDIA's."""
    chosen = {
        "XDG_CACHE_HOME": str(caches),
        "MESA_SHADER_CACHE_DIR": str(caches),
        "__GL_SHADER_DISK_CACHE_PATH": str(caches),
        "EGL_DEVICE_ID": str(egl_device),
        "VTK_EGL_DEVICE_INDEX": str(egl_device),
        "VTK_DEFAULT_EGL_DEVICE_INDEX": str(egl_device),
    }
    if adapter == "software":
        chosen["LIBGL_ALWAYS_SOFTWARE"] = "1"
    return {**os.environ, **chosen}


class Process:
    def __init__(self, setup: Setup, caches: Path, egl_device: int, log: Path) -> None:
        self._name = setup.renderer
        self._log = log
        caches.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as file:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "benchmark.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=file,
                env=variables(caches, setup.adapter, egl_device),
            )
        self.usage = Usage(self._process.pid)
        self._send(setup)

    def identity(self) -> Identity:
        self._send(None)
        identity: Identity = self._receive()
        return identity

    def run(self, batch: Batch, timed: bool = True) -> Timing:
        """Memory is watched more closely in a batch that is not timed."""
        if batch.keep:
            batch.keep.mkdir(parents=True, exist_ok=True)
        done = threading.Event()
        watcher = threading.Thread(target=self.usage.watch, args=(done, not timed))
        before = self.usage.cpu_seconds()
        watcher.start()
        try:
            self._send(batch)
            timing: Timing = self._receive()
        finally:
            done.set()
            watcher.join()
        timing.cpu_seconds = self.usage.cpu_seconds() - before
        return timing

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if not failure:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.communicate(timeout=STOP_SECONDS)
        self._process.kill()
        self._process.wait()

    def _send(self, request: Setup | Batch | None) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # _receive() says why it ended.
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except EOFError:
            status = self._process.wait()
            last = "\n".join(self._log.read_text(errors="replace").splitlines()[-12:])
            raise BenchmarkError(f"{self._name} ended with status {status}; {self._log} ends:\n{last}") from None
