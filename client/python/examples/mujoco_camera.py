"""A camera for a MuJoCo simulation, in which a box falls beside a moving arm."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco  # type: ignore[import-untyped]
import numpy as np
import offstage

ARM = Path(__file__).parents[3] / "examples/arm.urdf"
JOINTS = ["waist", "shoulder", "elbow", "wrist", "grip", "other_finger"]
WIDTH, HEIGHT, FOV = 320, 240, 50


def build() -> Any:
    spec = mujoco.MjSpec.from_file(str(ARM))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1.5, 1.5, 0.1])
    box = spec.worldbody.add_body(name="box", pos=[0.45, -0.3, 0.6], quat=[0.9, 0.3, 0.2, 0.1])
    box.add_freejoint()
    box.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.06, 0.08, 0.05])
    spec.worldbody.add_camera(name="side", pos=[0.2, -1.5, 1], xyaxes=[1, 0, 0, 0, 0.45, 1], fovy=FOV)
    return spec.compile()


def pose(position: Any, rotation: Any) -> Any:
    return np.vstack([np.column_stack([rotation.reshape(3, 3), position]), [0, 0, 0, 1]])


def simulate(client: offstage.Client, model: Any, steps: int) -> Iterator[tuple[Any, offstage.Frame]]:
    """The simulation's state and its picture, ten times a simulated second."""
    scene: list[dict[str, Any]] = [
        {"model": ARM, "label": "arm"},
        {"shape": "box", "size": (0.12, 0.16, 0.1), "label": "box", "material": {"base_color": (0.1, 0.3, 0.8)}},
        {"shape": "plane", "size": 3},
    ]
    data = mujoco.MjData(model)
    data.joint("shoulder").qpos, data.joint("waist").qvel = 0.3, 1
    camera = {"fov": FOV, "axes": "gltf"}  # MuJoCo's cameras have OpenGL's axes.
    with client.session(
        scene, world_up="z", size=(WIDTH, HEIGHT), camera=camera, outputs=["color", "depth"]
    ) as session:
        for _ in range(steps):
            mujoco.mj_step(model, data, round(0.1 / model.opt.timestep))
            mujoco.mj_forward(model, data)
            frame = session.render(
                camera={"world_from_camera": pose(data.camera("side").xpos, data.camera("side").xmat)},
                objects=[
                    {"label": "arm", "joints": {name: data.joint(name).qpos for name in JOINTS}},
                    {"label": "box", "transform": pose(data.body("box").xpos, data.body("box").xmat)},
                ],
            )
            yield data, frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    folder = parser.parse_args().output
    with offstage.Client.local() as client:
        for _, frame in simulate(client, build(), 10):
            frame.save(folder / f"{frame.index:02}.png")


if __name__ == "__main__":
    main()
