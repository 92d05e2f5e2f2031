"""Finds leaks in a short run: one client, nothing cached in memory, and the server measured between rounds of jobs.

A busy server's memory swings by tens of megabytes, which hides a leak for thousands of jobs. An idle one's rises in a
few steps as it warms up, and in most rounds only if it leaks.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from soak import run, usage, workload

NO_CACHES = ["--cache-size=0", "--gpu-cache-size=0"]
ROUNDS = 14
WARM_UP_ROUNDS = 3
ALLOWED_PER_ROUND = {"memory_mib": 0.25, "descriptors": 0, "threads": 1}  # Pool threads come and go.


def play_rounds(address: str, pid: int) -> tuple[list[usage.Usage], list[str]]:
    """What the server holds after each round, and what went wrong."""
    samples, problems = [], []
    for index in range(ROUNDS):
        client, channel = run.connect(address)
        for turn in workload.leak_round(index):
            seen, error = run.play(client, channel, turn)
            if problem := run.judge(turn, seen, error, seen):
                problems.append(f"round {index} ({turn.kind}): {problem}")
        channel.close()
        client, channel = run.connect(address)
        with channel:
            problems += run.leftovers(client)
            samples.append(usage.measure(pid, index / ROUNDS))
        if problems:
            break
    return samples, problems


def growth_per_round(samples: Sequence[usage.Usage]) -> dict[str, float]:
    """The median, after the warm-up."""
    steps = list(pairwise(samples[WARM_UP_ROUNDS - 1 :]))
    return {what: median(getattr(b, what) - getattr(a, what) for a, b in steps) for what in ALLOWED_PER_ROUND}


def complaints(samples: Sequence[usage.Usage]) -> list[str]:
    return [
        f"a leak: {what} grows by {step:.2f} a round; {ALLOWED_PER_ROUND[what]} is allowed"
        for what, step in growth_per_round(samples).items()
        if step > ALLOWED_PER_ROUND[what]
    ]
