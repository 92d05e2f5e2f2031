// The copies of materials that a scene's overrides call for, each made once.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "renderer/scene/pose.h"

namespace offstage::scene {

class Overrides {
 public:
  // It keeps the copies and their pictures.
  explicit Overrides(PosedScene& scene) : scene_(scene) {}

  const Material* apply(const Material* original, const MaterialOverride& changes);

 private:
  using Flag = std::optional<bool>;
  using Share = std::optional<float>;
  using Key = std::tuple<std::array<float, 7>, bool, bool, Share, Share, Share, Flag, Flag,
                         decltype(MaterialOverride::textures)>;

  int32_t number_of(const std::shared_ptr<const Image>& picture);

  PosedScene& scene_;
  std::unordered_map<const Material*, std::map<Key, const Material*>> copies_;
  std::unordered_map<const Image*, int32_t> numbers_;
};

}  // namespace offstage::scene
