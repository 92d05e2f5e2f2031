// A job's models, environments and pictures, imported.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/scene/environment.h"
#include "renderer/scene/model.h"
#include "server/job/field.h"
#include "server/job/limits.h"

namespace offstage::server {

// By the names that the job uses.
struct JobAssets {
  std::map<std::string, std::shared_ptr<const scene::Model>> models;
  std::map<std::string, std::shared_ptr<const scene::Environment>> environments;
  std::map<std::string, std::shared_ptr<const scene::Image>> pictures;
  // Makes a built-in environment that only a later view names. Null for any other name.
  std::function<std::shared_ptr<const scene::Environment>(const std::string&)> built_in = [](const std::string&) {
    return nullptr;
  };
  std::map<std::string, std::string> contents;  // Equal for assets that hold the same.
  std::vector<std::string> warnings;
  std::vector<std::shared_ptr<const void>> pins;  // Keep them in the server's cache.
  JobLimits limits;                               // Of the server that took them in.
  // Counts more memory against the job, for as long as these last. It throws if there is no room.
  std::function<void(uint64_t bytes)> hold = [](uint64_t) {};

  // Each throws kMissingAsset.
  std::shared_ptr<const scene::Environment> environment(const std::string& name, const Field& at) const;
  std::shared_ptr<const scene::Image> picture(const std::string& name, const Field& at) const;
};

// An asset's name is usually a path on the client, whose system may not be the server's.
inline std::string_view file_name(std::string_view name) { return name.substr(name.find_last_of("/\\") + 1); }

}  // namespace offstage::server
