"""Scenes and cameras for these tests."""

import numpy as np
from samples import CORNERS, ROOT

ARM = ROOT / "examples/arm.urdf"
K = np.array([[100, 0, 61.5], [0, 104, 49], [0, 0, 1]])
# At the origin, looking along +Z, so that the world's axes are OpenCV's.
PINHOLE = {"width": 128, "height": 96, "intrinsics": K, "world_from_camera": np.eye(4), "axes": "opencv"}
QUAD = {"positions": CORNERS, "indices": [(0, 1, 2), (0, 2, 3)]}


def moved(x=0, y=0, z=0):
    return np.array([[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z], [0, 0, 0, 1]], float)


def looking(eye, target=(0, 0, 0.3)):
    """In OpenCV's axes, with +Z up."""
    forward = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    return np.vstack([np.column_stack([right, np.cross(forward, right), forward, eye]), [0, 0, 0, 1]])


def box(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def pixels_of(mask):
    return np.argwhere(mask)[:, ::-1]


def project(camera, points):
    seen = points @ camera.camera_from_world[:3, :3].T + camera.camera_from_world[:3, 3]
    return (seen / seen[:, 2:] @ camera.intrinsics.T)[:, :2]
