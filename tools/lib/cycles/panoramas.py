"""The environments that the scenes are lit by, as Radiance files that both renderers read."""

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 512, 256


def _directions() -> NDArray[np.float64]:
    down, around = np.meshgrid(
        (np.arange(HEIGHT) + 0.5) / HEIGHT * np.pi, ((np.arange(WIDTH) + 0.5) / WIDTH - 0.5) * 2 * np.pi, indexing="ij"
    )
    return np.dstack([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)])


def _radiance_file(rgb: NDArray[np.float64]) -> bytes:
    _, exponent = np.frexp(rgb.max(axis=2, keepdims=True))
    texels = np.dstack([rgb * 256 / 2.0**exponent, exponent + 128]).astype(np.uint8)
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {WIDTH}\n".encode() + texels.tobytes()


def panorama(degrees: float, illuminance: float) -> bytes:
    """A sky that is bluer overhead, and a warm, round source of that radius."""
    directions = _directions()
    sky = np.array([0.3, 0.28, 0.25]) + np.array([0.05, 0.12, 0.25]) * directions[..., 1:2].clip(0)
    within = directions @ np.array([-0.48, 0.6, 0.64]) > np.cos(np.radians(degrees))
    source = illuminance / (np.pi * np.radians(degrees) ** 2) * np.array([1, 0.9, 0.75])
    return _radiance_file(sky + within[..., None] * source)


def soft_box() -> bytes:
    return panorama(20, 2)


def sun() -> bytes:
    return panorama(1.5, 4)
