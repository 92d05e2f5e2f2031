"""The project's targets, and whether a run met them. A target is left out if the run lacks a renderer that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmark.figures import (
    BATCH,
    DATASET,
    FIRST_BATCH,
    PIXELS,
    PNG,
    ROBOTS,
    SCENE,
    SINGLE,
    START,
    THUMBNAILS,
    TURNTABLE,
    Result,
    Run,
)
from benchmark.task import F3D, OFFSTAGE, OFFSTAGE_DEFAULT, PEERS, PYBULLET, ROBOT_PEERS

# What the default settings must reach against the fastest peer: on a software adapter, and on an H100 or H200.
RATE_RATIOS: dict[tuple[str, str], tuple[float | None, float | None]] = {
    (TURNTABLE, PNG): (2, None),
    (TURNTABLE, PIXELS): (2, 15),
    (THUMBNAILS, PNG): (3, 8),
    (SCENE, PNG): (4, None),
    (DATASET, PNG): (3, None),
    (ROBOTS, SINGLE): (1, None),  # Against PyBullet alone.
    (ROBOTS, BATCH): (2, None),
}
HARDWARE_RATES = {
    (TURNTABLE, PNG): 2000,
    (TURNTABLE, PIXELS): 1000,
    (SCENE, PNG): 400,
    (DATASET, PNG): 3000,
    (ROBOTS, BATCH): 20_000,
}
RATIO_WITHOUT_OCCLUSION = 3  # Of the turntable as PNG, on a software adapter.
START_RATIO = 2


@dataclass(frozen=True)
class Verdict:
    target: str
    unit: str  # "x", "%" or "/s".
    wanted: float
    measured: float  # Higher is better.
    against: str = ""
    by_cpu_time: float | None = None  # The same ratio in processor time, which other work on the machine alters less.

    @property
    def met(self) -> bool:
        """To be ahead, a tie is not enough."""
        return self.measured >= self.wanted and (self.unit, self.measured) != ("x", 1)


def judge(run: Run) -> list[Verdict]:
    return [
        verdict
        for workload, results in run.results.items()
        for verdicts in (rates, start_and_memory)
        for verdict in verdicts(workload, results, run.software)
    ]


def against_fastest(target: str, wanted: float, ours: Result, peers: dict[str, Result], mode: str) -> Iterator[Verdict]:
    if peers and mode in ours.rates:
        name = max(peers, key=lambda peer: peers[peer].rates[mode].per_second)
        own, fastest = ours.rates[mode], peers[name].rates[mode]
        by_cpu_time = fastest.cpu_ms / own.cpu_ms if own.cpu_ms else None
        yield Verdict(target, "x", wanted, own.per_second / fastest.per_second, name, by_cpu_time)


def rates(workload: str, results: dict[str, Result], software: bool) -> Iterator[Verdict]:
    peers = {name: results[name] for name in PEERS + ROBOT_PEERS if name in results}
    ours = results.get(OFFSTAGE_DEFAULT, Result())
    for mode, rate in ours.rates.items():
        if wanted := RATE_RATIOS.get((workload, mode), (None, None))[0 if software else 1]:
            rivals = {name: peer for name, peer in peers.items() if mode != SINGLE or name == PYBULLET}
            yield from against_fastest(f"{workload}, {mode}", wanted, ours, rivals, mode)
        if not software and (workload, mode) in HARDWARE_RATES:
            yield Verdict(f"{workload}, {mode}, frames", "/s", HARDWARE_RATES[workload, mode], rate.per_second)
    if software and workload == TURNTABLE and OFFSTAGE in results:
        yield from against_fastest(
            "turntable, png, no occlusion", RATIO_WITHOUT_OCCLUSION, results[OFFSTAGE], peers, PNG
        )


def start_and_memory(workload: str, results: dict[str, Result], software: bool) -> Iterator[Verdict]:
    if not (ours := results.get(OFFSTAGE_DEFAULT)):
        return
    starts = {name: start for name in PEERS if name in results and (start := results[name].start)}
    if ours.start and starts and (workload == START or software):
        name = min(starts, key=lambda peer: starts[peer].seconds)
        ratio, by_cpu_time = (
            starts[name].seconds / ours.start.seconds,
            starts[name].cpu_seconds / ours.start.cpu_seconds,
        )
        target = "thumbnails, first batch" if workload == FIRST_BATCH else "start to first PNG"
        yield Verdict(target, "x", START_RATIO, ratio, name, by_cpu_time)
    if workload == THUMBNAILS and software and F3D in results:
        yield Verdict("thumbnails, less peak memory", "x", 1, results[F3D].peak_megabytes / ours.peak_megabytes, F3D)
