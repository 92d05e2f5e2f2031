// What every reader of one model shares: the uploaded files, what is left of the limits, and the warnings so far.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/import.h"

namespace offstage::import {

enum class Resource : uint8_t { kBytes, kVertices, kTriangles, kPixels, kNodes, kInstances };

// Messages that hold a JSON path are slow to make, so they are made only when they will be shown.
using LazyText = std::function<std::string()>;

class Context {
 public:
  Context(const Files& files, const Options& options) : files_(&files), options_(options) {}

  const Options& options() const { return options_; }

  // From here on names resolve among an archive's files, and no longer among those uploaded.
  void enter(const Files& files) { files_ = &files; }

  // The file of that name, else the only one whose name differs just in letter case.
  std::optional<std::string_view> find(std::string_view name) const;

  // Counts an amount against its limit. Call it before allocating.
  void spend(Resource resource, uint64_t amount, const LazyText& what);

  void warn(const LazyText& message);
  std::vector<std::string> warnings() const;

 private:
  const Files* files_;
  const Options& options_;
  std::array<uint64_t, static_cast<std::size_t>(Resource::kInstances) + 1> spent_{};
  std::vector<std::string> warnings_;
  std::size_t unshown_warnings_ = 0;
};

// With the reader of the file's format.
scene::Model read_model(Context& context, std::string_view name, std::string_view bytes);

}  // namespace offstage::import
