"""The soak's jobs, and the order in which clients take them."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from soak import models

TINY = 16  # Pixels a side.
ROUNDS = 10  # How often each good job is run.
HEAVY_MODELS = 4
HEAVY_EVERY = 25  # Models.
VARIETIES = 7 * 10 * 11  # Seeds that differ by this many give good jobs that differ only in shape and colour.


@dataclass(frozen=True, eq=False)
class Job:
    file: str
    data: bytes
    options: dict[str, Any]
    refusal: str = ""  # The reason that it must fail with.


@dataclass(frozen=True)
class Turn:
    kind: Literal["good", "heavy", "bad", "cancelled"]
    job: Job
    # How the client walks away: after this many frames, by a deadline, or by closing its connection.
    patience: int | None = None
    timeout: float | None = None
    hang_up: bool = False


def good_job(seed: int, frames: int, texture_side: int = 128) -> Job:
    positions, uv, triangles = models.pebble(seed, 8)
    plain = {"msaa": 1, "ambient_occlusion": False}  # A third of the default's cost, so most jobs have it.
    look = {0: {}, 1: {**plain, "tonemap": "agx", "exposure": 1}}.get(seed % 11, plain)
    options: dict[str, Any] = {"size": TINY, "turntable": frames, "look": look}
    if seed % 7 == 0:
        options["outputs"] = ["color", "depth", "id"]
    if seed % 10 == 1:
        return Job("model.stl", models.stl(positions, triangles), options)
    if seed % 10 == 2:
        return Job("model.obj", models.obj(positions, triangles), options)
    material = {"alphaMode": "BLEND"} if seed % 10 == 3 else {}
    texture = models.pattern(seed, texture_side)
    return Job("model.glb", models.glb(positions, uv, triangles, texture, material), options)


def heavy_job(seed: int) -> Job:
    data = models.glb(*models.pebble(seed, 224), models.pattern(seed, 1024))
    return Job("model.glb", data, {"size": 256, "outputs": ["color", "depth", "normal", "id"]})


def bad_job(seed: int) -> Job:
    """Each has a file of its own, so no cache answers for the importer."""
    positions, uv, triangles = models.pebble(seed, 4)

    def model(shift: int = 0, **more: Any) -> bytes:
        return models.glb(positions, uv, triangles + shift, models.pattern(seed, 4), **more)

    unknown = ["EXT_unknown"]
    kinds: list[Callable[[], tuple[bytes, dict[str, Any], str]]] = [
        lambda: (model()[:-300], {}, "INVALID_ASSET"),
        lambda: (b"glTF" + random.Random(seed).randbytes(2000), {}, "INVALID_ASSET"),
        lambda: (model(shift=1000), {}, "INVALID_ASSET"),
        lambda: (model(nodes=[{"mesh": 0, "children": [0]}]), {}, "INVALID_ASSET"),
        lambda: (model(extensionsUsed=unknown, extensionsRequired=unknown), {}, "UNSUPPORTED_EXTENSION"),
        lambda: (model(), {"size": 100_000}, "LIMIT_EXCEEDED"),
        lambda: (model(), {"camera": {"fov": -1}}, "INVALID_JOB"),
        lambda: (model(), {"camera": {"from_model": "none such"}}, "INVALID_JOB"),
    ]
    data, options, refusal = kinds[seed % len(kinds)]()
    return Job("model.glb", data, options, refusal)


def plan(model_count: int, frames: int) -> Sequence[Turn]:
    """New models keep coming to the end, and each comes back later, by when it may have left the caches."""
    chance = random.Random(0)
    frames_per_job = -(-frames // (model_count * ROUNDS))
    heavy = [heavy_job(seed) for seed in range(min(HEAVY_MODELS, -(-model_count // HEAVY_EVERY)))]
    timed: list[tuple[float, Turn]] = []
    for seed in range(model_count):
        job = good_job(seed, frames_per_job)
        turns = [Turn("good", job)] * ROUNDS + [Turn("bad", bad_job(seed))]
        if seed % 3 == 0:
            turns.append(Turn("cancelled", job, timeout=chance.uniform(0.001, 0.3)))
        else:
            turns.append(Turn("cancelled", job, patience=chance.randrange(frames_per_job), hang_up=seed % 3 == 1))
        if seed % HEAVY_EVERY == 0:
            large = heavy[seed // HEAVY_EVERY % len(heavy)]
            turns += [Turn("heavy", large), Turn("cancelled", large, timeout=chance.uniform(0.001, 0.3))]
        timed += [((seed / model_count + chance.uniform(0, 0.15)) % 1, turn) for turn in turns]
    return [turn for _, turn in sorted(timed, key=lambda pair: pair[0])]


def leak_round(index: int) -> Sequence[Turn]:
    """Every round has new models, in the same formats and looks, so that only the first needs new shaders."""
    good = [good_job(index * VARIETIES + seed, 2, texture_side=256) for seed in range(8)]
    turns = [Turn("good", job) for job in good] + [Turn("bad", bad_job(index * 8 + kind)) for kind in range(8)]
    return [*turns, Turn("cancelled", good[4], patience=1), Turn("cancelled", good[5], patience=1, hang_up=True)]
