"""The robots workload: an arm and 16 objects in new poses for each view, to NumPy arrays of colour and depth.

Each renderer has its default settings. The arm is the KUKA iiwa that comes with PyBullet. The balls are a file, since
each renderer's own sphere has another number of triangles.
"""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import offstage
import trimesh  # type: ignore[import-not-found]
from numpy.typing import NDArray
from PIL import Image

from benchmark.figures import BATCH, SINGLE, Result, Run, summarise
from benchmark.task import MUJOCO, OFFSTAGE_DEFAULT, PYBULLET, BenchmarkError, Identity, Timing

SIZE, FOV, JOINTS, OBJECTS, SIDE = 128, 45, 7, 16, 0.12
NEAR, FAR = 0.1, 10
LARGEST_BATCH = 1024
Array = NDArray[Any]


@dataclass(frozen=True)
class Poses:
    cameras: Array  # World from camera, in OpenGL's axes. +Z is up.
    places: Array  # Of each object: x, y, z, and a turn about Z.
    joints: Array

    def transforms(self) -> Array:
        x, y, z, turn = np.moveaxis(self.places, -1, 0)
        cos, sin, zero = np.cos(turn), np.sin(turn), np.zeros_like(x)
        rows = [[cos, -sin, zero, x], [sin, cos, zero, y], [zero, zero, zero + 1, z], [zero, zero, zero, zero + 1]]
        return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def random_poses(count: int, seed: int) -> Poses:
    rng = np.random.default_rng(seed)
    places = rng.uniform((-0.8, -0.8, SIDE / 2, 0), (0.8, 0.8, SIDE / 2, math.tau), (count, OBJECTS, 4))
    joints = rng.uniform(-1, 1, (count, JOINTS))
    around = rng.uniform(0, math.tau, count)
    back = np.column_stack([0.866 * np.cos(around), 0.866 * np.sin(around), np.full(count, 0.5)])
    right = np.column_stack([-np.sin(around), np.cos(around), np.zeros(count)])
    cameras = np.tile(np.eye(4), (count, 1, 1))
    cameras[:, :3] = np.stack([right, np.cross(back, right), back, 2.2 * back + (0, 0, 0.35)], axis=-1)
    return Poses(cameras, places, joints)


Render = Callable[[Poses], tuple[Array, Array]]
Opened = tuple[Identity | None, dict[str, Render]]


def one_by_one(view: Callable[[Poses, int], tuple[Array, Array]]) -> Render:
    def render(poses: Poses) -> tuple[Array, Array]:
        colors, depths = zip(*(view(poses, i) for i in range(len(poses.cameras))), strict=True)
        return np.stack(colors), np.stack(depths)

    return render


def color_of(index: int) -> tuple[float, ...]:
    return (0.2 + 0.6 * (index % 2), 0.2 + 0.3 * (index % 3), 0.2 + 0.15 * (index % 5), 1)


def open_offstage(arm: Path, ball: Path, client: offstage.Client) -> Opened:
    scene: list[Any] = [{"model": arm}, {"shape": "plane", "size": 4}]
    shapes: list[dict[str, Any]] = [{"shape": "box", "size": SIDE}, {"model": ball}]
    scene += [{**shapes[i % 2], "material": {"base_color": color_of(i)}} for i in range(OBJECTS)]
    session = client.session(
        scene, world_up="z", size=SIZE, camera={"fov": FOV, "axes": "gltf"}, outputs=["color", "depth"]
    )

    def batch(poses: Poses) -> tuple[Array, Array]:
        arrays = session.render_batch(poses.cameras, poses.transforms(), poses.joints, objects=range(2, 2 + OBJECTS))
        return arrays.color, arrays.depth

    def view(poses: Poses, i: int) -> tuple[Array, Array]:
        color, depth = batch(Poses(poses.cameras[i : i + 1], poses.places[i : i + 1], poses.joints[i : i + 1]))
        return color[0], depth[0]

    info = client.info()
    return Identity(f"{info.version}, {info.adapter.driver}", info.adapter.name, info.adapter.software), {
        SINGLE: one_by_one(view),
        BATCH: batch,
    }


def open_pybullet(arm: Path, ball: Path) -> Opened:
    import pybullet as p  # type: ignore[import-not-found]

    p.connect(p.DIRECT)
    robot = p.loadURDF(str(arm))
    p.createMultiBody(0, -1, p.createVisualShape(p.GEOM_BOX, halfExtents=(2, 2, 0.001)), (0, 0, -0.001))
    shapes = [
        {"shapeType": p.GEOM_BOX, "halfExtents": [SIDE / 2] * 3},
        {"shapeType": p.GEOM_MESH, "fileName": str(ball)},
    ]
    bodies = [
        p.createMultiBody(0, -1, p.createVisualShape(**shapes[i % 2], rgbaColor=color_of(i))) for i in range(OBJECTS)
    ]
    lens = p.computeProjectionMatrixFOV(FOV, 1, NEAR, FAR)

    def view(poses: Poses, i: int) -> tuple[Array, Array]:
        for joint, position in enumerate(poses.joints[i]):
            p.resetJointState(robot, joint, position)
        for body, (*at, turn) in zip(bodies, poses.places[i], strict=True):
            p.resetBasePositionAndOrientation(body, at, (0, 0, math.sin(turn / 2), math.cos(turn / 2)))
        matrix = np.linalg.inv(poses.cameras[i]).T.ravel().tolist()
        color, buffer = p.getCameraImage(
            SIZE, SIZE, matrix, lens, flags=p.ER_NO_SEGMENTATION_MASK, renderer=p.ER_TINY_RENDERER
        )[2:4]
        depth = FAR * NEAR / (FAR - (FAR - NEAR) * np.reshape(buffer, (SIZE, SIZE)))
        return np.asarray(color, np.uint8).reshape(SIZE, SIZE, 4), depth

    return None, dict.fromkeys((SINGLE, BATCH), one_by_one(view))


def open_mujoco(arm: Path, ball: Path) -> Opened:
    os.environ["MUJOCO_GL"] = "egl"
    import mujoco  # type: ignore[import-untyped]

    from benchmark.renderers.peers import opengl_identity

    spec = mujoco.MjSpec.from_file(str(arm))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[2, 2, 0.1])
    spec.add_mesh(name="ball", file=str(ball))
    shapes = [
        {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": [SIDE / 2] * 3},
        {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": "ball"},
    ]
    for i in range(OBJECTS):
        spec.worldbody.add_body(mocap=True).add_geom(**shapes[i % 2], rgba=color_of(i))
    spec.worldbody.add_camera(fovy=FOV)
    model = spec.compile()
    data, renderer = mujoco.MjData(model), mujoco.Renderer(model, SIZE, SIZE)

    def view(poses: Poses, i: int) -> tuple[Array, Array]:
        data.qpos, data.mocap_pos = poses.joints[i], poses.places[i, :, :3]
        data.mocap_quat[:, 0], data.mocap_quat[:, 3] = (
            np.cos(poses.places[i, :, 3] / 2),
            np.sin(poses.places[i, :, 3] / 2),
        )
        mujoco.mj_kinematics(model, data)
        data.cam_xpos[0], data.cam_xmat[0] = poses.cameras[i, :3, 3], poses.cameras[i, :3, :3].ravel()
        renderer.update_scene(data, 0)
        renderer.disable_depth_rendering()
        color = renderer.render()
        renderer.enable_depth_rendering()
        return color, renderer.render()

    return opengl_identity(mujoco.__version__), dict.fromkeys((SINGLE, BATCH), one_by_one(view))


def timed(render: Render, poses: Poses) -> Timing:
    start = time.perf_counter()
    count = len(render(poses)[0])
    return Timing(np.linspace(0, time.perf_counter() - start, count + 1)[1:].tolist())


def views_for_a_round(render: Render, seconds: float) -> int:
    """Ever longer rounds finish the warming up."""
    count = 2
    timed(render, random_poses(count, 0))
    while (taken := timed(render, random_poses(count, 0)).arrivals[-1]) < seconds / 3 and count < LARGEST_BATCH:
        count *= 2
    return min(max(2, math.ceil(count / taken * seconds)), LARGEST_BATCH)


def compare_pictures(renderers: dict[str, dict[str, Render]], results: dict[str, Result], sheet: Path) -> None:
    """The floor fills most of each, so the match is of depth, within 2 cm."""
    pictures = {name: modes[BATCH](random_poses(6, 0)) for name, modes in renderers.items()}
    first = next(iter(pictures.values()))[1]
    for name, (color, depth) in pictures.items():
        if np.ptp(color[..., :3]) < 50:
            raise BenchmarkError(f"{name}'s pictures are empty")
        results[name].outputs = ["color", "depth"]
        results[name].outline_match = float(np.mean(np.abs(depth - first)[(first > 0) & (first < FAR / 2)] < 0.02))
    Image.fromarray(np.vstack([np.hstack(list(color[..., :3])) for color, _ in pictures.values()])).save(sheet)


def measure(
    names: list[str], client: offstage.Client, rounds: int, seconds: float, sheet: Path, run: Run
) -> dict[str, Result]:
    import pybullet_data  # type: ignore[import-not-found]

    arm = Path(pybullet_data.getDataPath(), "kuka_iiwa/model.urdf")
    ball = sheet.with_name("ball.obj")
    trimesh.creation.icosphere(3, SIDE / 2).export(ball, include_normals=True)
    openers: dict[str, Callable[[Path, Path], Opened]] = {
        OFFSTAGE_DEFAULT: lambda arm, ball: open_offstage(arm, ball, client),
        PYBULLET: open_pybullet,
        MUJOCO: open_mujoco,
    }
    renderers = {}
    for name in (name for name in openers if name in names):
        identity, renderers[name] = openers[name](arm, ball)
        if identity:  # PyBullet's renderer needs no adapter.
            run.identify(name, identity)
    if not renderers:
        raise BenchmarkError(f"it needs one of the renderers {', '.join(openers)}")
    results = {name: Result() for name in renderers}
    compare_pictures(renderers, results, sheet)

    counts = {
        (name, mode): views_for_a_round(render, seconds)
        for name, modes in renderers.items()
        for mode, render in modes.items()
    }
    timings: dict[tuple[str, str], list[Timing]] = {key: [] for key in counts}
    for number in range(rounds):
        for (name, mode), count in counts.items():
            renderers[name][mode](random_poses(count // 2, 0))  # A server frees what has lain unused meanwhile.
            timings[name, mode].append(timed(renderers[name][mode], random_poses(count, number + 1)))
    for (name, mode), taken in timings.items():
        results[name].rates[mode] = summarise(taken, run.software)
    return results
