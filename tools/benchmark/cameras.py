"""Cameras that every renderer is given, so that none frames the picture its own way."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmark.task import FOV, Camera, Vector

# These are Offstage's defaults.
FIRST_AZIMUTH = 30.0
ELEVATION = 20.0
MARGIN = 0.06


def as_vector(values: NDArray[np.float64]) -> Vector:
    x, y, z = map(float, values)
    return x, y, z


def world_from_camera(camera: Camera) -> NDArray[np.float64]:
    """In OpenGL's axes: the camera looks along -Z."""
    back = np.subtract(camera.eye, camera.target)
    back = back / np.linalg.norm(back)
    right = np.array([back[2], 0, -back[0]]) / math.hypot(back[0], back[2])
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, np.cross(back, right), back, camera.eye])
    return matrix


@dataclass(frozen=True)
class Orbit:
    target: Vector
    distance: float
    radius: float
    elevation: float = ELEVATION

    def cameras(self, count: int) -> list[Camera]:
        """One whole turn, so that a slow renderer's few frames and a fast one's many see the same on average."""
        return [self._camera(FIRST_AZIMUTH + 360 * step / count) for step in range(count)]

    def _camera(self, azimuth: float) -> Camera:
        a, e = math.radians(azimuth), math.radians(self.elevation)
        back = np.array([math.cos(e) * math.sin(a), math.sin(e), math.cos(e) * math.cos(a)])
        return Camera(as_vector(back * self.distance + self.target), self.target, self.radius)


def fit(points: NDArray[np.float64], aspect: float, views: int, elevation: float = ELEVATION) -> Orbit:
    """The nearest orbit from which that many views all show every point, within the margin."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    offsets = points - middle
    target, radius = as_vector(middle), float(np.linalg.norm(offsets, axis=1).max())
    slope = math.tan(math.radians(FOV) / 2) * (1 - 2 * MARGIN)
    distance = 0.0
    for camera in Orbit(target, 1, radius, elevation).cameras(views):
        x, y, z = (offsets @ world_from_camera(camera)[:3, :3]).T
        distance = max(distance, float((z + np.maximum(abs(x) / aspect, abs(y)) / slope).max()))
    return Orbit(target, distance, radius, elevation)
