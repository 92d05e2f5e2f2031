// Makes OpenUSD find layers among the uploaded files, and nowhere else.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "renderer/import/context.h"

namespace offstage::import::usd {

// Before anything else of OpenUSD's. `folder` has the plugInfo.json beside this file.
void install_resolver(const std::filesystem::path& folder);

// While it lives, OpenUSD sees the context's files. It picks a format by the ending of a name, so the main file gets
// the one that its content deserves.
class Sight {
 public:
  Sight(Context& context, std::string_view name, std::string_view bytes);
  ~Sight();
  Sight(const Sight&) = delete;

  const std::string& root() const { return root_; }
  std::optional<std::string_view> find(const std::string& name) const;
  Context& context() const { return context_; }

 private:
  Context& context_;
  std::string root_;
  std::string_view bytes_;
};

// Of a resolved path, which may lie in a USDZ.
std::optional<std::string> read_asset(const std::string& path);

}  // namespace offstage::import::usd
