"""The project's targets, and whether a run met them. A target is left out if the run lacks a renderer that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmark.figures import DATASET, MODES, PIXELS, PNG, SCENE, START, THUMBNAILS, TURNTABLE, Result, Run
from benchmark.task import F3D, OFFSTAGE, OFFSTAGE_DEFAULT, PEERS

# What each must reach on a software adapter, and on an H100 or H200.
RATE_RATIOS = {
    (TURNTABLE, PNG): (3, 10),
    (TURNTABLE, PIXELS): (2, 2),
    (THUMBNAILS, PNG): (3, 5),
    (THUMBNAILS, PIXELS): (2, 2),
    **{(workload, mode): (1, 1) for workload in (SCENE, DATASET) for mode in MODES},
}
START_RATIO = (5, 2)
GPU_SHARE = (0.85, 0.8)
HARDWARE_TURNTABLE_RATE = 400
HARDWARE_SCENE_RATE = 200  # With default settings.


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
    column = 0 if run.software else 1
    return [
        verdict
        for workload, results in run.results.items()
        if OFFSTAGE in results
        for verdicts in (against_fastest_peer, alone, against_f3d)
        for verdict in verdicts(workload, results, column)
    ]


def against_fastest_peer(workload: str, results: dict[str, Result], column: int) -> Iterator[Verdict]:
    for mode, ours in results[OFFSTAGE].rates.items():
        if peers := {name: results[name].rates[mode] for name in PEERS if name in results}:
            name, fastest = max(peers.items(), key=lambda peer: peer[1].per_second)
            wanted = RATE_RATIOS[workload, mode][column]
            by_cpu_time = fastest.cpu_ms / ours.cpu_ms if ours.cpu_ms else None
            yield Verdict(f"{workload}, {mode}", "x", wanted, ours.per_second / fastest.per_second, name, by_cpu_time)


def alone(workload: str, results: dict[str, Result], column: int) -> Iterator[Verdict]:
    if workload == TURNTABLE and (rate := results[OFFSTAGE].rates.get(PNG)):
        if column:
            yield Verdict("turntable, png, frames", "/s", HARDWARE_TURNTABLE_RATE, rate.per_second)
        yield Verdict("turntable, png, share of the GPU's rate", "%", GPU_SHARE[column], rate.gpu_share or 0)
    if (
        workload == SCENE
        and column
        and OFFSTAGE_DEFAULT in results
        and (rate := results[OFFSTAGE_DEFAULT].rates.get(PNG))
    ):
        yield Verdict("scene, png, default settings", "/s", HARDWARE_SCENE_RATE, rate.per_second)


def against_f3d(workload: str, results: dict[str, Result], column: int) -> Iterator[Verdict]:
    if F3D not in results:
        return
    ours, theirs = results[OFFSTAGE], results[F3D]
    if workload == START and ours.start and theirs.start:
        ratio, by_cpu_time = (
            theirs.start.seconds / ours.start.seconds,
            theirs.start.cpu_seconds / ours.start.cpu_seconds,
        )
        yield Verdict("start to first PNG", "x", START_RATIO[column], ratio, F3D, by_cpu_time)
    if workload == TURNTABLE:
        yield Verdict("turntable, less peak memory", "x", 1, theirs.peak_megabytes / ours.peak_megabytes, F3D)
