"""Three-dimensional vectors, and turns about an axis."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True, slots=True)
class Vec:
    x: float = 0
    y: float = 0
    z: float = 0

    def __add__(self, other: Vec) -> Vec:
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec) -> Vec:
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> Vec:
        return Vec(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: Vec) -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: Vec) -> Vec:
        return Vec(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

    def unit(self) -> Vec:
        return self * (1 / math.sqrt(self.dot(self)))

    def turned(self, axis: Vec, degrees: float) -> Vec:
        """Anticlockwise, seen from the tip of the unit axis."""
        along = axis * axis.dot(self)
        return along + (self - along) * cos(degrees) + axis.cross(self) * sin(degrees)

    def values(self) -> tuple[float, float, float]:
        return (self.x, self.y, self.z)


ORIGIN, X, Y, Z = Vec(), Vec(x=1), Vec(y=1), Vec(z=1)


def sin(degrees: float) -> float:
    return math.sin(math.radians(degrees))


def cos(degrees: float) -> float:
    return math.cos(math.radians(degrees))


def around(radius: float, degrees: float, height: float = 0) -> Vec:
    """A point at an angle from +Z towards +X."""
    return Vec(radius * sin(degrees), height, radius * cos(degrees))


def quaternion(axis: Vec, degrees: float) -> tuple[float, ...]:
    return (*(axis * sin(degrees / 2)).values(), cos(degrees / 2))


def smoothstep(low: float, high: float, value: float) -> float:
    t = min(max((value - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def curve(controls: list[float], t: float) -> float:
    """The Bezier curve with these control values, for t from 0 to 1."""
    while len(controls) > 1:
        controls = [a + (b - a) * t for a, b in pairwise(controls)]
    return controls[0]
