// FBX, binary and text. The model's nodes have the numbers of ufbx's.
#include <fmt/format.h>

#include <glm/gtc/vec1.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>
#include <memory>

#include "common/error.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/fbx/meshes.h"
#include "renderer/import/text.h"

namespace offstage::import {
namespace {

using fbx::text;
using fbx::vector;

[[noreturn]] void fail(const ufbx_error& error) {
  if (error.type == UFBX_ERROR_MEMORY_LIMIT || error.type == UFBX_ERROR_NODE_DEPTH_LIMIT) {
    throw Error(Reason::kLimitExceeded, fmt::format("the FBX file is beyond a limit: {}", text(error.description)));
  }
  if (error.type == UFBX_ERROR_UNSUPPORTED_VERSION) {
    throw Error(Reason::kUnsupportedExtension,
                "the FBX file is of a version that cannot be read: export it as FBX 2011 or later");
  }
  throw Error(Reason::kInvalidAsset, fmt::format("the FBX file is damaged or truncated: {}", text(error.description)));
}

// ufbx takes the end of a text for the end of its connections.
bool ends_with_a_block(std::string_view bytes) {
  const std::string_view content = text_of(bytes);
  const std::string_view rest = trim(content.substr(content.rfind('}') + 1));
  return rest.empty() || (rest.starts_with(';') && rest.find('{') == std::string_view::npos);
}

auto load(const Context& context, std::string_view bytes) {
  ufbx_load_opts options{};
  options.file_format = UFBX_FILE_FORMAT_FBX;
  options.temp_allocator.memory_limit = options.result_allocator.memory_limit = context.options().limits.decoded_bytes;
  options.node_depth_limit = context.options().limits.node_depth;
  options.index_error_handling = UFBX_INDEX_ERROR_HANDLING_CLAMP;
  options.generate_missing_normals = true;
  options.use_blender_pbr_material = true;
  options.clean_skin_weights = true;
  options.geometry_transform_handling = UFBX_GEOMETRY_TRANSFORM_HANDLING_MODIFY_GEOMETRY;
  options.inherit_mode_handling = UFBX_INHERIT_MODE_HANDLING_HELPER_NODES;
  options.target_camera_axes = ufbx_axes_right_handed_y_up;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  ufbx_error error{};
  std::unique_ptr<ufbx_scene, decltype(&ufbx_free_scene)> file(
      ufbx_load_memory(bytes.data(), bytes.size(), &options, &error), ufbx_free_scene);
  if (!file) fail(error);
  if (file->metadata.ascii && !ends_with_a_block(bytes)) {
    throw Error(Reason::kInvalidAsset, "the FBX file is damaged or truncated: its last block is not closed");
  }
  return file;
}

glm::dmat3 upright_of(const ufbx_coordinate_axes& axes) {
  if (!ufbx_coordinate_axes_valid(axes)) return glm::dmat3(1);
  const auto along = [](ufbx_coordinate_axis axis) {
    return glm::dmat3(1)[static_cast<int>(axis / 2)] * (axis % 2 == 0 ? 1.0 : -1.0);
  };
  return glm::transpose(glm::dmat3(along(axes.right), along(axes.up), along(axes.front)));
}

void add_nodes(Context& context, const ufbx_scene& file, scene::Model& model) {
  for (const ufbx_node* node : file.nodes) {  // Parents come first.
    const ufbx_transform& own = node->local_transform;
    const bool helper = node->is_geometry_transform_helper && node->parent != nullptr;
    const uint32_t index =
        add_node(context, model, node->parent != nullptr ? std::optional(node->parent->typed_id) : std::nullopt,
                 {.name = text(helper ? node->parent->name : node->name),
                  .translation = vector(own.translation),
                  .rotation = vector(own.rotation),
                  .scale = vector(own.scale),
                  .visible = node->visible || node->bone != nullptr});
    if (node->camera != nullptr && node->camera->projection_mode == UFBX_PROJECTION_MODE_PERSPECTIVE) {
      add_camera(model, index, glm::radians(node->camera->field_of_view_deg.y), node->camera->aspect_ratio);
    }
  }
}

void add_meshes(Context& context, std::string_view name, const ufbx_scene& file, scene::Model& model) {
  fbx::Materials materials(context, name, model);
  std::map<std::pair<const ufbx_mesh*, std::vector<ufbx_material*>>, std::optional<uint32_t>> meshes;
  for (const ufbx_node* source : file.nodes) {
    if (source->mesh == nullptr) continue;
    const auto [known, added] =
        meshes.try_emplace({source->mesh, {source->materials.begin(), source->materials.end()}});
    if (added) known->second = fbx::add_mesh(context, *source, materials, model);
    scene::Node& node = model.nodes[source->typed_id];
    node.mesh = known->second;
    if (!node.mesh) continue;
    for (const ufbx_blend_channel* channel : fbx::blend_channels(*source->mesh))
      node.weights.push_back(static_cast<float>(channel->weight));
    const ufbx_skin_deformer* deformer = fbx::skin_of(*source->mesh);
    if (deformer == nullptr) continue;
    context.spend(Resource::kBytes, deformer->clusters.count * sizeof(glm::mat4), [] { return "a skin"; });
    node.skin = static_cast<uint32_t>(model.skins.size());
    scene::Skin& skin = model.skins.emplace_back();
    for (const ufbx_skin_cluster* cluster : deformer->clusters) {
      skin.joints.push_back((cluster->bone_node != nullptr ? cluster->bone_node : source)->typed_id);
      skin.inverse_binds.emplace_back(fbx::matrix(cluster->geometry_to_bone));
    }
    skin.joints.push_back(source->typed_id);
    skin.inverse_binds.emplace_back(1);
  }
}

void add_weight_tracks(const ufbx_node& node, ufbx_baked_anim& baked, scene::Animation& animation) {
  const std::vector<const ufbx_blend_channel*> channels = fbx::blend_channels(*node.mesh);
  for (uint32_t i = 0; i < channels.size(); ++i) {
    const ufbx_baked_element* element = ufbx_find_baked_element_by_element_id(&baked, channels[i]->element_id);
    if (element == nullptr) continue;
    Track track{{.property = scene::Animated::kWeights, .target = node.typed_id, .offset = i}};
    for (const ufbx_baked_prop& property : element->props) {
      if (text(property.name) != "DeformPercent") continue;
      for (const ufbx_baked_vec3& key : property.keys) track.add(key.time, glm::dvec1(key.value.x / 100));
    }
    track.move_into(animation);
  }
}

scene::Animation read_animation(Context& context, const ufbx_scene& file, const ufbx_anim_stack& stack,
                                const scene::Model& model) {
  ufbx_bake_opts options{};
  options.temp_allocator.memory_limit = options.result_allocator.memory_limit = context.options().limits.decoded_bytes;
  options.trim_start_time = true;
  ufbx_error error{};
  const std::unique_ptr<ufbx_baked_anim, decltype(&ufbx_free_baked_anim)> baked(
      ufbx_bake_anim(&file, stack.anim, &options, &error), ufbx_free_baked_anim);
  if (!baked) fail(error);
  context.spend(Resource::kBytes, baked->metadata.result_memory_used, [] { return "an animation"; });

  scene::Animation animation{.name = text(stack.name)};
  for (const ufbx_baked_node& node : baked->nodes) {
    Motion motion(node.typed_id);
    for (const ufbx_baked_vec3& key : node.translation_keys) motion.translation.add(key.time, vector(key.value));
    for (const ufbx_baked_quat& key : node.rotation_keys) motion.rotation.add(key.time, vector(key.value));
    for (const ufbx_baked_vec3& key : node.scale_keys) motion.scale.add(key.time, vector(key.value));
    motion.move_into(animation);
  }
  for (const ufbx_node* node : file.nodes) {
    if (model.nodes[node->typed_id].mesh) add_weight_tracks(*node, *baked, animation);
  }
  return animation;
}

}  // namespace

scene::Model read_fbx(Context& context, std::string_view name, std::string_view bytes) {
  const auto file = load(context, bytes);
  for (const ufbx_warning& warning : file->metadata.warnings) {
    if (warning.type == UFBX_WARNING_TRUNCATED_ARRAY || warning.type == UFBX_WARNING_INDEX_CLAMPED) {
      context.warn([&] { return "the FBX file is damaged: " + text(warning.description); });
    }
  }
  scene::Model model{.metres = file->settings.unit_meters, .upright = upright_of(file->settings.axes)};
  add_nodes(context, *file, model);
  add_meshes(context, name, *file, model);
  for (const ufbx_anim_stack* stack : file->anim_stacks)
    model.animations.push_back(read_animation(context, *file, *stack, model));
  warn_left_out(context, file->lights.count, "light", "lights");
  warn_left_out(context, file->nurbs_surfaces.count, "NURBS surface", "NURBS surfaces");
  warn_left_out(context, file->nurbs_curves.count + file->line_curves.count, "curve", "curves");
  warn_left_out(context, file->cache_deformers.count, "geometry cache", "geometry caches");
  finish_model(model);
  return model;
}

}  // namespace offstage::import
