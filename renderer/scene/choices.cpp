// Finds what a user names within a model: pose.h declares these.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <set>
#include <tuple>

#include "common/error.h"
#include "renderer/scene/pose.h"

namespace offstage::scene {
namespace {

struct Choice {
  uint32_t index = 0;
  std::string_view name;
};

std::string listed(std::span<const Choice> choices) {
  constexpr std::size_t kMostListed = 20;
  std::string text;
  for (const Choice& choice : choices.first(std::min(choices.size(), kMostListed))) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", choice.index);
    if (!choice.name.empty()) text += fmt::format(" \"{}\"", choice.name);
  }
  if (choices.size() > kMostListed) text += fmt::format(" and {} more", choices.size() - kMostListed);
  return text;
}

bool same_but_for_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

// Gives a position within `choices`.
uint32_t choose(std::string_view kind, std::span<const Choice> choices, std::string_view wanted) {
  auto found = std::ranges::find(choices, wanted, &Choice::name);
  uint32_t index = 0;
  const char* const last = wanted.data() + wanted.size();
  const auto [end, error] = std::from_chars(std::to_address(wanted.begin()), last, index);
  if (found == choices.end() && error == std::errc() && end == last) {
    found = std::ranges::find(choices, index, &Choice::index);
  }
  const auto alike = [&](const Choice& choice) { return same_but_for_case(choice.name, wanted); };
  if (found == choices.end() && std::ranges::count_if(choices, alike) == 1)
    found = std::ranges::find_if(choices, alike);
  if (found != choices.end()) return static_cast<uint32_t>(found - choices.begin());
  throw Error(Reason::kInvalidJob,
              fmt::format("there is no {} \"{}\": {}", kind, wanted,
                          choices.empty() ? "the model has none" : "choose from " + listed(choices)));
}

template <typename Item, typename Name>
uint32_t choose(std::string_view kind, const std::vector<Item>& items, Name name, std::string_view wanted) {
  std::vector<Choice> choices;
  choices.reserve(items.size());
  for (uint32_t i = 0; i < items.size(); ++i) choices.push_back({i, std::invoke(name, items[i])});
  return choose(kind, choices, wanted);
}

}  // namespace

uint32_t find_animation(const Model& model, std::string_view name_or_index) {
  return choose("animation", model.animations, &Animation::name, name_or_index);
}

uint32_t find_node(const Model& model, std::string_view name_or_index) {
  return choose("node", model.nodes, &Node::name, name_or_index);
}

uint32_t find_joint(const Model& model, std::string_view name_or_index) {
  return choose("joint", model.joints, &Joint::name, name_or_index);
}

uint32_t find_variant(const Model& model, std::string_view name_or_index) {
  return choose("variant", model.variants, std::identity(), name_or_index);
}

uint32_t find_scene(const Model& model, std::string_view name_or_index) {
  return choose("scene", model.scenes, &ModelScene::name, name_or_index);
}

std::vector<uint32_t> find_materials(const Model& model, std::string_view name_or_index) {
  std::vector<Choice> choices;
  for (const uint32_t index : listed_materials(model)) {
    const std::optional<std::string>& name = model.material_names[index];
    if (name) choices.push_back({static_cast<uint32_t>(choices.size()), *name});
  }
  const uint32_t chosen = choose("material", choices, name_or_index);
  if (choices[chosen].name.empty()) return {listed_materials(model)[chosen]};
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < model.materials.size(); ++i) {
    if (model.material_name(i) == choices[chosen].name) indices.push_back(i);
  }
  return indices;
}

std::vector<uint32_t> listed_materials(const Model& model) {
  std::vector<uint32_t> indices;
  std::set<std::tuple<std::string, float, float, float, int32_t>> seen;
  for (uint32_t i = 0; i < model.materials.size(); ++i) {
    const std::optional<std::string> name = model.material_name(i);
    const Material& material = model.materials[i];
    const glm::vec4& color = material.base_color;
    if (name && (name->empty() ||
                 seen.insert({*name, color.r, color.g, color.b, material.texture(Slot::kBaseColor).image}).second))
      indices.push_back(i);
  }
  return indices;
}

const PosedCamera& find_camera(const Posed& posed, std::string_view name_or_index) {
  std::vector<Choice> choices;
  choices.reserve(posed.cameras.size());
  for (const PosedCamera& camera : posed.cameras) choices.push_back({camera.index, camera.lens.name});
  return posed.cameras[choose("camera", choices, name_or_index)];
}

}  // namespace offstage::scene
