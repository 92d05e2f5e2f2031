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

// The name in the rest of a statement, without a "# comment" or escapes. "Material #25" has no comment.
std::string statement_name(std::string_view rest);

class MaterialLibrary {
 public:
  explicit MaterialLibrary(Context& context) : context_(context) {}

  // A missing file is only a warning, since so many OBJ files travel without theirs.
  void add(const std::string& file);

  // Gives the model one material for each name, and their images. An empty name is none.
  void supply(std::span<const std::string> names, scene::Model& model);

 private:
  const MtlMaterial* find(const std::string& name) const;

  Context& context_;
  std::set<std::string> files_;
  std::map<std::string, MtlMaterial> materials_;
  std::multimap<std::string, std::string> by_uncommented_;  // Names that may end in a "#comment", without it.
};

}  // namespace offstage::import
