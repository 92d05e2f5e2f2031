"""What a server holds, and whether that has levelled off."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

MIB = 1 << 20
# How far the last quarter's median may lie above the second's. The first quarter is the warm-up.
ALLOWED_GROWTH = {"memory_mib": 16, "descriptors": 16, "threads": 16}


@dataclass(frozen=True)
class Usage:
    progress: float  # The share of the jobs that have ended.
    memory_mib: float
    descriptors: int
    threads: int


def family(pid: int) -> list[int]:
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # Threads and decoders come and go.
            children += [member for child in listing.read_text().split() for member in family(int(child))]
    return [pid, *children]


def measure(pid: int, progress: float) -> Usage:
    """Of the server and its decoders. Memory is what is resident and belongs to no file."""
    memory = descriptors = threads = 0
    for member in family(pid):
        with contextlib.suppress(OSError, KeyError):
            status = dict(line.split(":", 1) for line in Path(f"/proc/{member}/status").read_text().splitlines())
            memory += sum(int(status[kind].split()[0]) for kind in ("RssAnon", "RssShmem")) * 1024
            threads += int(status["Threads"])
            descriptors += len(os.listdir(f"/proc/{member}/fd"))
    return Usage(progress, memory / MIB, descriptors, threads)


def quarters(samples: Sequence[Usage], what: str) -> list[float]:
    return [
        median(getattr(sample, what) for sample in samples if min(int(sample.progress * 4), 3) == quarter)
        for quarter in range(4)
    ]


def growth(samples: Sequence[Usage]) -> list[str]:
    """A complaint for each thing that kept growing after the warm-up."""
    complaints = []
    for what, allowed in ALLOWED_GROWTH.items():
        _, warm, _, last = quarters(samples, what)
        if last - warm > allowed:
            complaints.append(f"{what} grew from {warm:.0f} to {last:.0f} after the warm-up; {allowed} is allowed")
    return complaints
