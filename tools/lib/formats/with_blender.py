"""Run by Blender's Python: writes a glTF as each of the other files named."""

import sys

import bpy  # type: ignore[import-not-found]

source, *targets = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=source, disable_bone_shape=True)
bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 72
for target in targets:
    if target.endswith(".fbx"):
        bpy.ops.export_scene.fbx(
            filepath=target,
            path_mode="COPY",
            embed_textures=True,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0,
            use_mesh_modifiers=False,
        )
    else:
        bpy.ops.wm.usd_export(filepath=target, export_animation=True, use_instancing=True)
