// One specialisation of a shader, built together with what it binds so that the two cannot disagree.
#pragma once

#include <string_view>

#include "renderer/gpu/device/command_list.h"

namespace offstage::gpu {

struct Variant {
  Shader shader;
  std::string defines;
  Bindings bindings;

  // Defines the name if the condition holds.
  void flag(std::string_view name, bool condition = true) {
    if (condition) defines += define(name);
  }

  // Each defines the name as the register that it takes: the shader declares `... : register(NAME)`, under
  // `#ifdef NAME` if the binding is optional.
  void texture(std::string_view name, const View& view) { add(name, 't', bindings.textures, view); }
  void sampler(std::string_view name, const Sampler& sampler) { add(name, 's', bindings.samplers, sampler); }
  void storage(std::string_view name, const View& view) { add(name, 'u', bindings.storage, view); }

  Program program() const { return {shader, defines, bindings.layout()}; }

  void draw_screen(CommandList& list, Depth depth = Depth::kIgnore, Blend blend = Blend::kNone) const {
    list.draw_screen({.program = program(), .depth = depth, .blend = blend}, bindings);
  }
  // Threads count from 0, wherever the rectangle starts.
  void dispatch(CommandList& list, const Rect& over) const {
    list.dispatch(program(), bindings, over.width, over.height);
  }

 private:
  template <typename Item>
  void add(std::string_view name, char kind, std::vector<Item>& items, const Item& item) {
    defines.append("#define ").append(name).append(" ").append(1, kind).append(std::to_string(items.size()) + "\n");
    items.push_back(item);
  }
};

}  // namespace offstage::gpu
