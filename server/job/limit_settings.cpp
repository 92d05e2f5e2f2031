#include "server/job/limit_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <variant>

#include "common/error.h"
#include "offstage/v1/service.pb.h"
#include "renderer/frame/request.h"

namespace offstage::server {
namespace {

// Far beyond any machine, and low enough that sums and products of what they admit do not overflow.
constexpr uint64_t kMostBytes = uint64_t{1} << 44;
constexpr uint64_t kMostIndexed = uint64_t{1} << 30;  // Whatever a 32-bit index counts.
constexpr uint64_t kMostWork = uint64_t{1} << 62;

struct Setting {
  std::string_view name;  // Of a field of v1::Limits.
  std::variant<uint32_t*, uint64_t*> value;
  uint64_t most;
};

std::vector<Setting> settings_of(LimitSettings& all) {
  return {{"message_bytes", &all.job.message_bytes, INT32_MAX},
          {"upload_bytes", &all.job.upload_bytes, kMostBytes},
          {"held_bytes", &all.job.held_bytes, kMostBytes},
          {"objects", &all.job.objects, kMostIndexed},
          {"views", &all.job.views, kMaxFrames},
          {"frames", &all.job.frames, kMaxFrames},
          {"output_size", &all.job.output_size, frame::kMaxSize},
          {"job_pixels", &all.job.pixels, kMostWork},
          {"frame_items", &all.job.frame_items, kMostIndexed},
          {"frame_triangles", &all.job.frame_triangles, kMostWork},
          {"frame_deformed_vertices", &all.job.frame_deformed_vertices, kMostWork},
          {"decoded_bytes", &all.model.decoded_bytes, kMostBytes},
          {"vertices", &all.model.vertices, kMostIndexed},
          {"triangles", &all.model.triangles, kMostIndexed},
          {"image_size", &all.model.image_size, frame::kMaxSize},
          {"image_pixels", &all.model.pixels, kMostBytes},
          {"nodes", &all.model.nodes, kMostIndexed},
          {"node_depth", &all.model.node_depth, kMostIndexed},
          {"instances", &all.model.instances, kMostIndexed},
          {"archive_files", &all.model.archive_files, kMostIndexed},
          {"decoder_bytes", &all.decoder.memory_bytes, kMostBytes},
          {"decoder_seconds", &all.decoder.seconds, kMostIndexed}};
}

uint64_t read_value(const Setting& setting, std::string_view text) {
  uint64_t number = 0;
  const char* stop = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const std::string_view unit = text.substr(static_cast<std::size_t>(stop - text.data()));
  const bool bytes = setting.name.ends_with("_bytes");
  const int shift = !bytes ? 0 : unit == "KiB" ? 10 : unit == "MiB" ? 20 : unit == "GiB" ? 30 : 0;
  if (number == 0 || (shift == 0 && !unit.empty()) || number > setting.most >> shift) {
    throw Error(Reason::kInvalidJob, fmt::format("{} is {:?}, but must be a whole number from 1 to {}{}", setting.name,
                                                 text, setting.most, bytes ? ", or one of KiB, MiB or GiB" : ""));
  }
  return number << shift;
}

}  // namespace

void set_limit(LimitSettings& settings, std::string_view assignment) {
  const std::vector<Setting> all = settings_of(settings);
  const std::size_t equals = assignment.find('=');
  const auto found = std::ranges::find(all, assignment.substr(0, equals), &Setting::name);
  if (equals == std::string_view::npos || found == all.end()) {
    std::vector<std::string_view> names(all.size());
    std::ranges::transform(all, names.begin(), &Setting::name);
    throw Error(Reason::kInvalidJob, fmt::format("{:?} is not NAME=VALUE for a limit that can be set: {}", assignment,
                                                 fmt::join(names, ", ")));
  }
  const uint64_t value = read_value(*found, assignment.substr(equals + 1));
  std::visit([&]<typename Number>(Number* out) { *out = static_cast<Number>(value); }, found->value);
}

void describe_limits(LimitSettings settings, v1::Limits& out) {
  for (const Setting& setting : settings_of(settings)) {
    const auto* field = v1::Limits::descriptor()->FindFieldByName(std::string(setting.name));
    if (const auto* narrow = std::get_if<uint32_t*>(&setting.value)) {
      v1::Limits::GetReflection()->SetUInt32(&out, field, **narrow);
    } else {
      v1::Limits::GetReflection()->SetUInt64(&out, field, *std::get<uint64_t*>(setting.value));
    }
  }
}

}  // namespace offstage::server
