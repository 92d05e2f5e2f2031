// An OBJ's materials, turned into glTF's.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "renderer/import/context.h"
#include "renderer/scene/model.h"

namespace offstage::import {

struct MtlMaterial {
  std::string library;
  std::string name;
  std::map<std::string, std::string_view> statements;  // From a keyword, in lower case, to the rest of its line.
};

class MaterialLibrary {
 public:
  explicit MaterialLibrary(Context& context) : context_(context) {}

  // A missing file is only a warning, since so many OBJ files travel without theirs.
  void add(const std::string& file);

  // Gives the model one material for each name, and their images.
  void supply(std::span<const std::string> names, scene::Model& model);

 private:
  Context& context_;
  std::set<std::string> files_;
  std::map<std::string, MtlMaterial> materials_;
};

}  // namespace offstage::import
