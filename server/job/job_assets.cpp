#include "server/job/job_assets.h"

#include <fmt/format.h>

namespace offstage::server {

std::shared_ptr<const scene::Environment> JobAssets::environment(const std::string& name, const Field& at) const {
  if (environments.contains(name)) return environments.at(name);
  if (auto made = built_in(name)) return made;
  at.fail(fmt::format("is {:?}, but the job's assets have no such environment", name), Reason::kMissingAsset);
}

std::shared_ptr<const scene::Image> JobAssets::picture(const std::string& name, const Field& at) const {
  if (pictures.contains(name)) return pictures.at(name);
  at.fail(fmt::format("is {:?}, but the job has no such picture; list those of later views in its \"pictures\"", name),
          Reason::kMissingAsset);
}

}  // namespace offstage::server
