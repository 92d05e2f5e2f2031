// The files of a ZIP, each inflated when it is first wanted.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "renderer/import/context.h"

struct zip;

namespace offstage::import {

class ZipFile {
 public:
  ZipFile(Context& context, std::string_view bytes);

  // By their names in normal form.
  const std::map<std::string, uint64_t>& entries() const { return entries_; }

  // By the very name; else, since packing often moves textures, the one whose path ends most like it, in any letter
  // case. The bytes last as long as this.
  std::optional<std::string_view> find(const std::string& name);
  // The caller's own copy.
  std::string inflate(const std::string& name) const;

 private:
  Context& context_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<std::string, uint64_t> entries_;
  std::multimap<std::string, std::string> by_base_;
  std::map<std::string, std::string> inflated_;
};

}  // namespace offstage::import
