#include "server/job/validate.h"

#include <fmt/format.h>

#include "proto/job_names.h"
#include "server/job/limits.h"
#include "server/job/objects.h"
#include "server/job/settings.h"

namespace offstage::server {
namespace {

void check_hash(const std::string& hash, const std::string& path) {
  if (hash.empty() || (hash.size() == 64 && hash.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos)) {
    return;
  }
  throw Error(Reason::kInvalidJob, fmt::format("{}.sha256 is {:?}, but must be 64 hexadecimal digits", path, hash));
}

void check_assets(const v1::RenderJob& job, const Field& at) {
  uint64_t files = job.assets().size();
  for (const auto& [name, asset] : job.assets()) {
    const std::string path = fmt::format("assets[{:?}]", name);
    if (asset.sha256().empty() && asset.data().empty()) (at / path).fail("is empty: it needs data, or a sha256");
    check_hash(asset.sha256(), path);
    files += asset.files().size();
    for (const auto& [file_name, file] : asset.files()) {
      (at / "the name of a model's file").text(file_name);
      check_hash(file.sha256(), fmt::format("{}.files[{:?}]", path, file_name));
    }
  }
  (at / "assets").count(files, kMaxFiles, "files");
}

void require_asset(const v1::RenderJob& job, const std::string& name, const Field& at) {
  if (job.assets().count(name) > 0) return;
  at.fail(fmt::format("is {:?}, but assets has no such entry; the server opens no paths, so send the file there", name),
          Reason::kMissingAsset);
}

void check_sequence(const v1::RenderJob& job, const Field& at) {
  (at / "turntable").count(job.turntable(), kMaxFrames, "frames");
  if (job.has_frame_rate()) (at / "frame_rate").number(job.frame_rate(), {.min = 1e-6, .max = 1e6});
  if (job.has_duration()) {
    (at / "duration").number(job.duration(), kPositive);
    if (!job.has_frame_rate()) (at / "duration").fail("needs frame_rate");
    if (job.turntable() > 0) (at / "duration").fail("cannot go with turntable, which already gives the frame count");
  }

  uint64_t end = 0;
  for (int i = 0; i < job.frames_size(); ++i) {
    const v1::FrameRange& range = job.frames(i);
    if (range.first() < end) {
      at.item("frames", i)
          .fail(fmt::format("starts at {}, within the range before it, but ranges must rise and not overlap",
                            range.first()));
    }
    end = range.has_count() ? uint64_t{range.first()} + range.count() : UINT64_MAX;
  }
}

}  // namespace

void validate(const v1::RenderJob& job) {
  const Field root;
  if (job.version() > kJobVersion) {
    (root / "version").fail(fmt::format("is {}, but this server knows only up to {}", job.version(), kJobVersion));
  }
  (root / "id_mode").choice(job.id_mode(), v1::RenderJob::IdMode_MAX);
  (root / "translucency").choice(job.translucency(), v1::RenderJob::Translucency_MAX);
  (root / "model_lights").choice(job.model_lights(), v1::RenderJob::ModelLights_MAX);
  (root / "world_up").choice(job.world_up(), v1::Object::UpAxis_MAX);
  (root / "dataset").choice(job.dataset(), v1::RenderJob::Dataset_MAX);
  check_sequence(job, root);
  check_assets(job, root);

  for (int i = 0; i < job.objects_size(); ++i) {
    read_object(job.objects(i), nullptr, axes_of(job), root.item("objects", i));
  }

  const std::vector<OutputSpec> outputs = read_outputs(job);
  const Settings settings = read_settings(job);
  check_together(settings, outputs, root);

  const ObjectIndex index(job);
  for (int v = 0; v < job.views_size(); ++v) {
    const v1::View& view = job.views(v);
    const Field view_at = root.item("views", v);
    check_together(read_view(settings, view, view_at), outputs, view_at);
    for (int i = 0; i < view.objects_size(); ++i) {
      const Field at = view_at.item("objects", i);
      index.find(view.objects(i), at);
      scene::Object trial;
      apply_change(trial, view.objects(i), nullptr, axes_of(job), at);
    }
  }
  for_each_name(job, [&](AssetKind, const std::string& field, const std::string& name) {
    require_asset(job, name, root / field);
  });
}

}  // namespace offstage::server
