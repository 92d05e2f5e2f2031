"""How Offstage's time and memory grow when a job has ten times as much of one thing."""

import math
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmark import cameras, glb, pictures
from benchmark.figures import Cost
from benchmark.models import Models, world_points
from benchmark.process import Process
from benchmark.task import Batch, Shot


@dataclass(frozen=True)
class Job:
    count: int
    model: Path
    side: int = 512
    views: int = 1


def pairs(models: Models) -> dict[str, tuple[Job, Job]]:
    def pair(count: int, job: Callable[[int], Job]) -> tuple[Job, Job]:
        return job(count), job(10 * count)

    return {
        "triangles": pair(100_000, lambda n: Job(n, models.vase(math.isqrt(n), 0))),
        "objects": pair(1_000, lambda n: Job(n, models.crowd(n))),
        "lights": pair(10, lambda n: Job(n, models.lit_table_top(n))),
        "texels": pair(5_000_000, lambda n: Job(n, models.vase(68, math.isqrt(n // 3)))),
        "pixels": pair(400_000, lambda n: Job(n, models.vase(68, 1024), side=math.isqrt(n))),
        "views": pair(200, lambda n: Job(n, models.vase(24, 0), side=32, views=n)),
    }


def cost(job: Job, smaller: Job, process: Process, rounds: int, keep: Path) -> Cost:
    """The process is new. It first draws the smaller job's model, which has the same shaders or nearly."""
    views = cameras.fit(world_points(job.model), 1, 4, 35).cameras(job.views)
    process.run(Batch([Shot(smaller.model, views[0])], True), timed=False)
    with tempfile.TemporaryDirectory() as folder:
        unseen = Path(folder, job.model.name)
        unseen.write_bytes(glb.stamped(job.model, uuid.uuid4().hex))
        shots = [Shot(unseen, camera) for camera in views]
        first = process.run(Batch(shots, True), timed=False).arrivals[-1]
        again = median(process.run(Batch(shots, True)).arrivals[-1] for _ in range(rounds))
        process.run(Batch(shots[:1], True, keep), timed=False)
    pictures.outline(keep / "00-color.png")
    return Cost(job.count, first, again, process.usage.peak_bytes() / 1e6)
