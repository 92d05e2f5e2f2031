// The nodes, materials and animations of a model whose format has one scene.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "renderer/import/context.h"

namespace offstage::import {

// Each returns the new index. A node with no parent is a root.
uint32_t add_node(Context& context, scene::Model& model, std::optional<uint32_t> parent, scene::Node node);
uint32_t add_material(Context& context, scene::Model& model, const scene::Material& material,
                      std::optional<std::string> name = {});

// As a translation, a rotation and a scale, which an animation can change. Any shear is lost.
void set_parts(scene::Node& node, const glm::dmat4& matrix);

// A perspective camera on the node. One that could see nothing is left out.
void add_camera(scene::Model& model, uint32_t node, double vertical_fov, double aspect);

// A linear channel as it is gathered.
struct Track {
  scene::Channel channel;

  template <glm::length_t kLength>
  void add(double time, const glm::vec<kLength, double>& value) {
    if (!channel.times.empty() && !(time >= channel.times.back())) return;
    channel.width = kLength;
    channel.times.push_back(static_cast<float>(time));
    for (int i = 0; i < kLength; ++i) channel.values.push_back(static_cast<float>(value[i]));
  }
  void move_into(scene::Animation& animation);  // Unless it is empty.
};

// A node's three tracks.
struct Motion {
  explicit Motion(uint32_t node);
  void add(double time, const glm::dmat4& matrix);
  void move_into(scene::Animation& animation);

  Track translation;
  Track rotation;
  Track scale;
};

// "3 lights are left out", unless there are none.
void warn_left_out(Context& context, std::size_t count, const char* one, const char* several);

// A reader's last step. Throws if there is nothing to draw.
void finish_model(scene::Model& model);

}  // namespace offstage::import
