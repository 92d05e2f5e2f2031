"""The distance between two pictures, and what the distances of many scenarios add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image

PATH_TRACERS = frozenset({"blender-cycles", "stellar", "three-gpu-pathtracer", "vray"})
REAL_TIME = frozenset({"babylon", "filament", "gltf-sample-viewer", "model-viewer"})

WIDTH = 256  # The references are lossy thumbnails, twice this wide.
GREY = 128
LEAST_ALPHA = 8  # Above this a pixel is covered.
LEAST_TRACERS = 3  # A median of fewer cannot outvote a wrong one.
ALWAYS_AGREES = 8.0
AGREES_WITH_TRACERS_ALONE = 20.0

Thumbnail = NDArray[np.float32]
"""(height, width, 4), from 0 to 255: the colour over grey, and the alpha."""


def thumbnail(picture: Image.Image, aspect: float) -> Thumbnail:
    """It goes over grey before it shrinks, so that colour hidden under transparency counts for nothing."""
    rgba = np.array(picture.convert("RGBA"), dtype=np.float32)
    rgba[..., :3] = GREY + (rgba[..., :3] - GREY) * (rgba[..., 3:] / 255)
    size = (WIDTH, round(WIDTH / aspect))
    planes = (Image.fromarray(plane).resize(size, Image.Resampling.BOX) for plane in np.unstack(rgba, axis=2))
    return np.dstack([np.asarray(plane) for plane in planes])


def distance(one: Thumbnail, other: Thumbnail) -> float:
    """The mean difference in 8-bit levels over the pixels that either covers."""
    either = np.maximum(one[..., 3], other[..., 3]) > LEAST_ALPHA
    differences = one[either, :3] - other[either, :3]
    return float(np.mean(np.abs(differences))) if differences.size else 0.0


@dataclass(frozen=True)
class Score:
    """Of one scenario."""

    nearest: float
    """Our distance from the closest reference."""
    allowed: float
    traced: float | None
    """Our distance from the path tracers' median, where there are enough of them."""
    peers: Mapping[str, float]
    """The same for each real-time reference."""

    @property
    def agrees(self) -> bool:
        return self.nearest <= self.allowed


def allowance(references: Mapping[str, Thumbnail]) -> float:
    """How far the most isolated real-time reference is from any other."""
    if not REAL_TIME & references.keys():
        return AGREES_WITH_TRACERS_ALONE
    allowed = ALWAYS_AGREES
    for peer in REAL_TIME & references.keys():
        gaps = [distance(references[peer], references[name]) for name in references.keys() - {peer}]
        allowed = max(allowed, min(gaps, default=0.0))
    return allowed


def score(ours: Thumbnail, references: Mapping[str, Thumbnail]) -> Score:
    nearest = min(distance(ours, reference) for reference in references.values())
    tracers = [references[name] for name in PATH_TRACERS & references.keys()]
    if len(tracers) < LEAST_TRACERS:
        return Score(nearest, allowance(references), None, {})
    median: Thumbnail = np.median(tracers, axis=0)
    peers = {name: distance(references[name], median) for name in REAL_TIME & references.keys()}
    return Score(nearest, allowance(references), distance(ours, median), peers)


@dataclass(frozen=True)
class Standing:
    """Mean traced errors, over just the scenarios that one real-time renderer has."""

    peer: str
    scenarios: int
    theirs: float
    ours: float


def standings(scores: Sequence[Score]) -> list[Standing]:
    """The renderer with the least error comes first."""
    table = []
    for peer in sorted(REAL_TIME):
        shared = [(each.peers[peer], each.traced) for each in scores if peer in each.peers and each.traced is not None]
        if shared:
            theirs, ours = zip(*shared, strict=True)
            table.append(Standing(peer, len(shared), fmean(theirs), fmean(ours)))
    return sorted(table, key=lambda standing: standing.theirs)
