#include "client/lib/job_file.h"

#include <algorithm>

#include "client/lib/json.h"
#include "common/error.h"
#include "common/files.h"
#include "proto/job_names.h"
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
  for_each_name(job, [&](AssetKind kind, const std::string& field, std::string& name) {
    if (!job.assets().contains(name)) visit({field, name, kind == AssetKind::kModel, kind == AssetKind::kEnvironment});
  });
}

}  // namespace offstage::client
