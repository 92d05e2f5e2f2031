"""Runs the jobs alone, then all at once, and holds the second to the first."""

import io
import itertools
import queue
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import grpc
import numpy as np
import offstage
from PIL import Image

from soak.usage import Usage, measure
from soak.workload import Job, Turn

Files = tuple[bytes, ...]  # A frame's outputs, the PNG first.
Pictures = dict[Job, list[Files]]

JOB_SECONDS = 600  # Beyond this a job is stuck.
SAMPLES = 400


def connect(address: str) -> tuple[offstage.Client, grpc.Channel]:
    """On a connection of its own, and with no retries, which would hide failures."""
    channel = grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)])
    return offstage.Client(channel, retries=0), channel


def start(client: offstage.Client, job: Job, timeout: float | None = None) -> offstage.FrameStream:
    objects = [{"model": job.file}]
    return client.frames(objects, assets={job.file: job.data}, timeout=timeout or JOB_SECONDS, **job.options)


def render_alone(address: str, turns: Sequence[Turn]) -> Pictures:
    client, channel = connect(address)
    with channel:
        jobs = dict.fromkeys(turn.job for turn in turns if not turn.job.refusal)
        return {job: [tuple(map(bytes, frame.files)) for frame in start(client, job)] for job in jobs}


@dataclass
class Outcome:
    jobs: Counter[str] = field(default_factory=Counter)  # By kind.
    frames: Counter[str] = field(default_factory=Counter)
    cut_short: int = 0  # Cancelled jobs that did end early.
    samples: list[Usage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def play(client: offstage.Client, channel: grpc.Channel, turn: Turn) -> tuple[list[Files], Exception | None]:
    seen: list[Files] = []
    try:
        with start(client, turn.job, turn.timeout) as frames:
            for frame in itertools.islice(frames, turn.patience):
                seen.append(tuple(map(bytes, frame.files)))
            if turn.hang_up:
                channel.close()
    except (offstage.OffstageError, offstage.OffstageWarning) as error:
        return seen, error
    return seen, None


def difference(files: Files, alone: Files) -> str:
    first, second = (np.asarray(Image.open(io.BytesIO(each[0])), int) for each in (files, alone))
    if first.shape != second.shape:
        return "its size"
    if (levels := np.abs(first - second)).any():
        return f"{levels.any(-1).sum()} pixels, by up to {levels.max()}"
    return "another output" if files[1:] != alone[1:] else "its PNG's bytes, though not in its pixels"


def judge(turn: Turn, seen: list[Files], error: Exception | None, alone: list[Files]) -> str:
    """What is wrong, if anything."""
    if turn.job.refusal:
        right = getattr(error, "reason", None) == turn.job.refusal and not seen
        return "" if right else f"expected {turn.job.refusal}, got {error!r} after {len(seen)} frames"
    timed_out = turn.timeout is not None and isinstance(error, offstage.DeadlineExceededError)
    if error and not timed_out:
        return repr(error)
    expected = alone[: len(seen) if timed_out else turn.patience]
    if len(seen) != len(expected):
        return f"{len(seen)} frames came, not {len(expected)}"
    for index, files in enumerate(seen):
        if files != expected[index]:
            return f"frame {index} differs from the solo render in {difference(files, expected[index])}"
    return ""


def render_together(address: str, pid: int, turns: Sequence[Turn], pictures: Pictures, clients: int) -> Outcome:
    outcome, lock = Outcome(), threading.Lock()
    waiting: queue.SimpleQueue[Turn | None] = queue.SimpleQueue()
    for item in [*turns, *[None] * clients]:
        waiting.put(item)

    def record(turn: Turn, seen: list[Files], error: Exception | None) -> None:
        alone = pictures.get(turn.job, [])
        outcome.jobs[turn.kind] += 1
        outcome.frames[turn.kind] += len(seen)
        outcome.cut_short += turn.kind == "cancelled" and len(seen) < len(alone)
        ended = outcome.jobs.total()
        if problem := judge(turn, seen, error, alone):
            outcome.problems.append(f"job {ended} ({turn.kind}): {problem}")
        if ended % max(1, len(turns) // SAMPLES) == 0:
            outcome.samples.append(measure(pid, ended / len(turns)))

    def serve_as_client(_: int) -> None:
        client, channel = connect(address)
        while (turn := waiting.get()) and len(outcome.problems) < 100:
            seen, error = play(client, channel, turn)
            with lock:
                record(turn, seen, error)
            if turn.hang_up:
                channel.close()
                client, channel = connect(address)
        channel.close()

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(serve_as_client, range(clients)))
    return outcome


def leftovers(client: offstage.Client) -> list[str]:
    """What the server still holds for jobs, once it has had time to notice that their clients are gone."""
    deadline = time.monotonic() + 30
    while True:
        counters = client.info(timeout=30).counters
        names = ("active_jobs", "job_bytes", "waiting_frames", "waiting_imports")
        held = [f"{name} is {value} at the end" for name in names if (value := getattr(counters, name))]
        if not held or time.monotonic() > deadline:
            return held
        time.sleep(0.1)
