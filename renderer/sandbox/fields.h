// The members of everything that crosses between the server and a decoder. Writing, reading and checking all walk these
// lists, and a list that does not match its structure does not compile.
#pragma once

#include <concepts>
#include <type_traits>

#include "renderer/import/import.h"

namespace offstage::sandbox {

// Defines visit_fields(value, visit), which calls visit() on each member of a value, const or not.
#define OFFSTAGE_FIELDS(Type, ...)                              \
  template <typename Value, typename Visit>                     \
    requires std::same_as<std::remove_const_t<Value>, Type>     \
  void visit_fields(Value& value, Visit& visit) {               \
    auto& [__VA_ARGS__] = value;                                \
    [&visit](auto&... all) { (visit(all), ...); }(__VA_ARGS__); \
  }

OFFSTAGE_FIELDS(import::Limits, decoded_bytes, vertices, triangles, image_size, pixels, nodes, node_depth, instances,
                archive_files)
OFFSTAGE_FIELDS(import::Options, limits, placeholder_textures)

OFFSTAGE_FIELDS(scene::Image, width, height, rgba, encoded, label, name)
OFFSTAGE_FIELDS(scene::Panorama, width, height, rgb)
OFFSTAGE_FIELDS(scene::Sampler, wrap_u, wrap_v, magnify, minify, mip)
OFFSTAGE_FIELDS(scene::TextureRef, image, uv_set, sampler, offset, rotation, scale)
#define OFFSTAGE_NAME(name, ...) name,
OFFSTAGE_FIELDS(scene::Material, shading, alpha_mode, double_sided, OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_NAME) textures)
#undef OFFSTAGE_NAME
OFFSTAGE_FIELDS(scene::Light, kind, color, intensity, range, inner_cone, outer_cone, shadows, radius, position,
                direction)
OFFSTAGE_FIELDS(scene::Bounds, min, max)
OFFSTAGE_FIELDS(scene::Shape, positions, normals, tangents)
OFFSTAGE_FIELDS(scene::MorphTarget, offsets, colors, uvs)
OFFSTAGE_FIELDS(scene::Influence, joint, weight)
OFFSTAGE_FIELDS(scene::Splats, scales, rotations, opacities, harmonics, outline)
OFFSTAGE_FIELDS(scene::Primitive, topology, shape, uvs, colors, indices, influences_per_vertex, influences, targets,
                material, variant_materials, bounds, uv_density, radii, largest_radius, splats)
OFFSTAGE_FIELDS(scene::Mesh, primitives)
OFFSTAGE_FIELDS(scene::Node, name, children, matrix, translation, rotation, scale, visible, mesh, skin, camera, light,
                weights, instances)
OFFSTAGE_FIELDS(scene::Skin, joints, inverse_binds)
OFFSTAGE_FIELDS(scene::ModelCamera, name, orthographic, vertical_fov, aspect, half_extent, clip_near, clip_far)
OFFSTAGE_FIELDS(scene::Channel, property, target, offset, width, interpolation, times, values)
OFFSTAGE_FIELDS(scene::Animation, name, channels, duration)
OFFSTAGE_FIELDS(scene::Joint, name, node, kind, axis, limits, follows, multiplier, offset)
OFFSTAGE_FIELDS(scene::ModelScene, name, roots)
OFFSTAGE_FIELDS(scene::Model, images, materials, material_names, primitives, meshes, nodes, skins, cameras, lights,
                light_names, animations, variants, scenes, default_scene, metres, upright, states_axes, joints,
                warnings)

#undef OFFSTAGE_FIELDS

// A GLM vector or matrix.
template <typename T>
concept Glm = requires { typename T::length_type; };

// Numbers with no padding, for which any bytes make a value: they cross in bulk.
template <typename T>
concept Plain = (std::is_arithmetic_v<T> && !std::same_as<T, bool>) || Glm<T> || std::same_as<T, scene::Influence>;

}  // namespace offstage::sandbox
