"""From timings to the figures that are published."""

from dataclasses import dataclass, field
from statistics import median

import numpy as np

from benchmark.task import BenchmarkError, Identity, Timing

PNG, PIXELS = "png", "pixels"
MODES = (PNG, PIXELS)
SINGLE, BATCH = "one at a time", "batches"
WORKLOADS = ("start", "first-batch", "turntable", "thumbnails", "scene", "dataset", "robots", "growth")
START, FIRST_BATCH, TURNTABLE, THUMBNAILS, SCENE, DATASET, ROBOTS, GROWTH = WORKLOADS


@dataclass(frozen=True)
class Rate:
    per_second: float  # The median round's.
    rounds: list[float]  # Each round's frames a second.
    frames: int
    # Between one frame's arrival and the next's.
    median_ms: float
    p99_ms: float
    cpu_ms: float  # A frame, in the median round.
    png_kilobytes: float
    stages_ms: dict[str, float]
    gpu_share: float | None  # Of the rate that GPU timestamps alone allow.


@dataclass(frozen=True)
class Start:
    seconds: float  # The median.
    rounds: list[float]
    cpu_seconds: float


@dataclass(frozen=True)
class Cost:
    """Of a job that has `count` of what is made to grow."""

    count: int
    first_seconds: float  # With a model that the server has not seen.
    again_seconds: float  # The median.
    peak_megabytes: float


@dataclass
class Result:
    """Of one renderer on one workload."""

    rates: dict[str, Rate] = field(default_factory=dict)  # By mode.
    start: Start | None = None
    warm_up_seconds: float = 0  # From the process's start to the end of its first batch.
    peak_megabytes: float = 0
    outputs: list[str] = field(default_factory=list)
    outline_match: float | None = None  # With the first renderer's pictures.


@dataclass
class Run:
    cores: int
    models: str
    identities: dict[str, Identity] = field(default_factory=dict)
    results: dict[str, dict[str, Result]] = field(default_factory=dict)  # By workload, then by renderer.
    growth: dict[str, list[Cost]] = field(default_factory=dict)  # By what grows: the smaller job, and the larger.

    @property
    def software(self) -> bool:
        return all(identity.software for identity in self.identities.values())

    def identify(self, name: str, identity: Identity) -> None:
        for other, known in self.identities.items():
            if not identity.shares_adapter_with(known):
                raise BenchmarkError(
                    f'{name} is on "{identity.adapter}" and {other} on "{known.adapter}": '
                    "choose one adapter with --adapter and --egl-device"
                )
        self.identities[name] = identity


def gpu_ms(stages: dict[str, float], software: bool) -> float:
    """A GPU's queues run side by side, so the busier one sets the limit. A software adapter's take turns."""
    queues = stages["direct"], stages["compute"]
    return sum(queues) if software else max(queues)


def summarise(rounds: list[Timing], software: bool) -> Rate:
    rates = [len(timing.arrivals) / timing.arrivals[-1] for timing in rounds]
    gaps = 1000 * np.concatenate([np.diff(timing.arrivals, prepend=0) for timing in rounds])
    shares = [gpu_ms(timing.stages, software) / 1000 / timing.arrivals[-1] for timing in rounds if timing.stages]
    return Rate(
        per_second=median(rates),
        rounds=rates,
        frames=len(gaps),
        median_ms=float(np.median(gaps)),
        p99_ms=float(np.percentile(gaps, 99, method="higher")),
        cpu_ms=median(1000 * timing.cpu_seconds / len(timing.arrivals) for timing in rounds),
        png_kilobytes=sum(timing.png_bytes for timing in rounds) / len(gaps) / 1000,
        stages_ms={stage: sum(timing.stages[stage] for timing in rounds) / len(gaps) for stage in rounds[0].stages},
        gpu_share=median(shares) if shares else None,
    )
