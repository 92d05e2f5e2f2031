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
  using Lookup = std::function<std::optional<std::string_view>(const std::string& name)>;

  Context(const Files& files, const Options& options, const OwnReader& own = {})
      : files_(&files), options_(options), own_(own) {}

  const Options& options() const { return options_; }
  const OwnReader& own_reader() const { return own_; }

  // While `read` runs, names resolve among an archive's files, and not among those uploaded.
  scene::Model inside(const Lookup& archive, const std::function<scene::Model()>& read);
  bool in_archive() const { return archive_ != nullptr; }

  // The file of that name, else the only one whose name differs just in letter case.
  std::optional<std::string_view> find(std::string_view name) const;
  // The name of the file that `from` means by a path, in a format of mentions.h. Its first guess if there is none.
  std::string locate(std::string_view from, std::string_view path) const;

  // Set when a file needs a reader that this program lacks. Messages gain prefixes on their way out, and lose their
  // type.
  Format needed = Format::kUnknown;

  // Counts an amount against its limit. Call it before allocating.
  void spend(Resource resource, uint64_t amount, const LazyText& what);

  // For a node with this many ancestors.
  void check_depth(std::size_t depth) const;

  // Each text is given once.
  void warn(const LazyText& message);
  std::vector<std::string> warnings() const;

 private:
  const Files* files_;
  const Lookup* archive_ = nullptr;
  const Options& options_;
  OwnReader own_;
  std::array<uint64_t, static_cast<std::size_t>(Resource::kInstances) + 1> spent_{};
  std::vector<std::string> warnings_;
  std::size_t unshown_warnings_ = 0;
};

// With the reader of the file's format.
scene::Model read_model(Context& context, std::string_view name, std::string_view bytes);

}  // namespace offstage::import
