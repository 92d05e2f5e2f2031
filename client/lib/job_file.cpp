#include "client/lib/job_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "client/lib/json.h"
#include "common/error.h"
#include "common/files.h"
#include "renderer/import/named_files.h"

namespace offstage::client {

bool is_job_file(const std::filesystem::path& path) {
  return import::folded_name(to_utf8(path.extension())) == ".json";
}

v1::RenderJob load_job(const std::filesystem::path& path) {
  v1::RenderJob job;
  if (!is_job_file(path)) {
    job.add_objects()->set_model(to_utf8(path));
    return job;
  }
  const std::string text = read_file(path);
  within(to_utf8(path), [&] { parse_json(text, job); });
  for_each_path(job, [&](const JobPath& named) {
    if (path_from_utf8(named.path).is_relative()) std::ranges::replace(named.path, '\\', '/');  // Written on Windows.
    named.path = to_utf8(path.parent_path() / path_from_utf8(named.path));
  });
  return job;
}

void for_each_path(v1::RenderJob& job, const std::function<void(const JobPath&)>& visit) {
  const auto is_path = [&](const std::string& name) { return !name.empty() && !job.assets().contains(name); };
  for (int i = 0; i < job.objects_size(); ++i) {
    if (!is_path(job.objects(i).model())) continue;
    visit({fmt::format("objects[{}].model", i), *job.mutable_objects(i)->mutable_model(), true});
  }
  const auto visit_environment = [&](auto& owner, const std::string& prefix) {
    if (!is_path(owner.environment().image()) || owner.environment().image() == "studio") return;
    visit({prefix + "environment.image", *owner.mutable_environment()->mutable_image()});
  };
  visit_environment(job, "");
  for (int i = 0; i < job.views_size(); ++i) visit_environment(*job.mutable_views(i), fmt::format("views[{}].", i));
}

}  // namespace offstage::client
