"""What the peers share: OpenGL, and a faster way to PNG than either has."""

import ctypes
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from benchmark.renderers import Arrays, Frame
from benchmark.task import Identity

T = TypeVar("T")
U = TypeVar("U")

GL_RENDERER = 0x1F01
THREADS = len(os.sched_getaffinity(0))


def opengl_identity(version: str) -> Identity:
    """Of the calling thread's context."""
    get_string = ctypes.CDLL("libOpenGL.so.0").glGetString
    get_string.restype = ctypes.c_char_p
    adapter = get_string(GL_RENDERER).decode()
    return Identity(version, adapter, adapter.startswith("llvmpipe"))


def overlapped(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """map(), with the work done on other threads while this one takes further items."""
    waiting: deque[Future[U]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            while waiting and (waiting[0].done() or len(waiting) > THREADS):
                yield waiting.popleft().result()
        for future in waiting:
            yield future.result()


def encode(arrays: Arrays) -> Frame:
    """OpenCV's fastest setting that still compresses. It releases Python's lock, so rendering goes on meanwhile."""
    import cv2

    fastest = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP]
    pngs = {}
    for kind, array in arrays.items():
        if kind == "color":
            stored = cv2.cvtColor(array, cv2.COLOR_RGBA2BGRA)
        else:
            stored = (array * 1000 + 0.5 if kind == "depth" else array).astype(np.uint16)
        pngs[kind] = cv2.imencode(".png", stored, fastest)[1].tobytes()
    return Frame(pngs=pngs)


def deliver(frames: Iterable[Arrays], png: bool) -> Iterator[Frame]:
    return overlapped(encode, frames) if png else map(Frame, frames)
