"""Renders one scene with Cycles. It runs in Blender's own Python, and reads what to do as JSON from standard input."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
import numpy as np

BLENDER_FROM_GLTF = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def mend_absorption(node: Any) -> None:
    """Blender's importer absorbs 1 - colour over the attenuation distance, where glTF says -log(colour)."""
    depths = -np.log(np.array(node.inputs["Color"].default_value[:3]))
    deepest = max(depths.max(), 1e-6)
    node.inputs["Color"].default_value = [*(1 - depths / deepest), 1]
    node.inputs["Density"].default_value *= deepest


def set_up(task: dict[str, Any]) -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=task["model"], export_import_convert_lighting_mode="COMPAT")
    scene = bpy.context.scene
    for material in bpy.data.materials:
        for node in material.node_tree.nodes:
            if node.type == "VOLUME_ABSORPTION":
                mend_absorption(node)

    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.matrix_world = (BLENDER_FROM_GLTF @ np.array(task["world_from_camera"])).T.tolist()
    scene.camera.data.angle = np.radians(task["fov"])
    scene.camera.data.clip_start = 1e-3

    scene.world = bpy.data.worlds.new("world")
    tree = scene.world.node_tree
    panorama = tree.nodes.new("ShaderNodeTexEnvironment")
    panorama.image = bpy.data.images.load(task["environment"])
    tree.links.new(panorama.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    tree.nodes["Background"].inputs["Strength"].default_value = task["intensity"]

    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = task["size"]
    scene.render.image_settings.file_format = "OPEN_EXR"
    cycles = scene.cycles
    # Nothing that trades the true picture for less noise.
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
    cycles.max_bounces = cycles.transmission_bounces = cycles.transparent_max_bounces = 64
    cycles.diffuse_bounces = cycles.glossy_bounces = 32
    cycles.pixel_filter_type = "BOX"
    return scene


def main() -> None:
    task = json.load(sys.stdin)
    scene = set_up(task)
    result = Path(task["result"])
    scene.render.filepath = str(result.with_suffix(".exr"))
    pictures, seconds = [], []
    for samples in task["samples"]:
        scene.cycles.samples = samples
        start = time.perf_counter()
        bpy.ops.render.render(write_still=True)
        seconds.append(time.perf_counter() - start)
        pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels, dtype=np.float32)
        pictures.append(pixels.reshape(task["size"], task["size"], 4)[::-1, :, :3])
    np.savez(result, pictures=pictures, seconds=seconds)


if __name__ == "__main__":
    main()
