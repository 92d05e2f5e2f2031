// A job's models and environments, imported.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/scene/environment.h"
#include "renderer/scene/model.h"
#include "server/job/limits.h"

namespace offstage::server {

// By the names that the job uses, "studio" among them.
struct JobAssets {
  std::map<std::string, std::shared_ptr<const scene::Model>> models;
  std::map<std::string, std::shared_ptr<const scene::Environment>> environments;
  std::map<std::string, std::string> contents;  // Equal for assets that hold the same.
  std::vector<std::string> warnings;
  std::vector<std::shared_ptr<const void>> pins;  // Keep them in the server's cache.
  JobLimits limits;                               // Of the server that took them in.
  // Counts more memory against the job, for as long as these last. It throws if there is no room.
  std::function<void(uint64_t bytes)> hold = [](uint64_t) {};
};

// An asset's name is usually a path on the client, whose system may not be the server's.
inline std::string_view file_name(std::string_view name) { return name.substr(name.find_last_of("/\\") + 1); }

}  // namespace offstage::server
