"""How far apart two linear pictures are, and how long each renderer takes to get rid of its noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.float32]
"""(height, width, 3), in linear light."""


def mean_error(ours: Picture, reference: Picture, covered: NDArray[np.bool_]) -> float:
    """As a share of the reference's mean. It is over blocks of 2x2 pixels, which halves the noise that is left."""
    height, width = covered.shape

    def blocks(values: NDArray[np.generic]) -> Picture:
        means: Picture = values.astype(np.float32).reshape(height // 2, 2, width // 2, 2, -1).mean(axis=(1, 3))
        return means

    inside = blocks(covered)[..., 0] > 0
    return float(np.abs(blocks(ours) - blocks(reference))[inside].sum() / blocks(reference)[inside].sum())


@dataclass(frozen=True)
class Run:
    """One renderer's pictures of a scene, with few samples and with many."""

    rough: Picture
    converged: Picture
    seconds: float
    """That the further samples took."""

    @property
    def cost(self) -> float:
        """Variance times time. The time to reach any given error is in proportion to it."""
        variance = np.mean((self.rough - self.converged) ** 2 / (self.converged**2 + 0.01))
        return float(variance) * self.seconds
