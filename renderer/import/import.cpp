#include "renderer/import/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <new>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/import/context.h"
#include "renderer/import/exif.h"
#include "renderer/import/formats.h"
#include "renderer/import/geometry.h"
#include "renderer/import/images.h"
#include "renderer/import/json.h"
#include "renderer/import/panorama.h"
#include "renderer/import/point_clouds.h"
#include "renderer/scene/mipmaps.h"

namespace offstage::import {
namespace {

template <typename Read>
auto guarded(Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(error.reason(), valid_utf8(error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(Reason::kOutOfMemory, "there is not enough memory to decode it");
  }
}

// For what no format could hold.
void check_content(std::string_view bytes) {
  const auto fail = [](const char* problem) { throw Error(Reason::kInvalidAsset, problem); };
  if (bytes.empty()) fail("the file is empty");
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) fail("the file is UTF-16 text: save it as UTF-8");
  if (bytes.starts_with("version https://git-lfs")) fail("the file is a Git LFS pointer: run \"git lfs pull\"");
}

}  // namespace

scene::Model read_model(Context& context, std::string_view name, std::string_view bytes) {
  check_content(bytes);
  refuse_known_format(name, bytes);
  const auto row = std::ranges::find(kFormats, detect_format(name, bytes), &FormatRow::format);
  if (row != kFormats.end()) {
    Reader* read = row->format == context.own_reader().format ? context.own_reader().read : row->read;
    if (read != nullptr) return read(context, name, bytes);
    context.needed = row->format;
    throw Error(Reason::kUnsupportedExtension,
                fmt::format("{} is read by offstage-decoder-{}", row->name, row->decoder));
  }
  std::vector<std::string_view> names(kFormats.size());
  std::ranges::transform(kFormats, names.begin(), &FormatRow::name);
  throw Error(Reason::kInvalidAsset, fmt::format("the file starts with {}, and is none of {}",
                                                 quote(bytes.substr(0, 16)), fmt::join(names, ", ")));
}

scene::Model import_model(std::string_view name, const Files& files, const Options& options, const OwnReader& own) {
  Context context(files, options, own);
  try {
    return guarded([&] {
      const std::optional<std::string_view> bytes = context.find(name);
      if (!bytes) throw Error(Reason::kMissingAsset, "the file is missing");
      scene::Model model = read_model(context, name, *bytes);
      parallel_for(model.primitives.size(), [&](std::size_t i) {
        measure_uv_density(model.primitives[i]);
        size_points(model.primitives[i], false);
      });
      model.warnings = context.warnings();
      return model;
    });
  } catch (const Error& error) {
    if (context.needed != Format::kUnknown) throw NeedsDecoder(context.needed, error.what());
    throw;
  }
}

scene::Image import_texture(std::string_view bytes, uint32_t level, bool srgb) {
  return guarded([&] {
    scene::Image image = decode_image({.bytes = bytes});
    for (; level > 0; --level) image = scene::halve(image, srgb);
    return image;
  });
}

scene::Image import_picture(std::string_view bytes, const Limits& limits) {
  return guarded([&] {
    check_content(bytes);
    const Files none;
    const Options options{.limits = limits};
    Context context(none, options);
    scene::Image image = std::move(load_images(context, std::array{EncodedImage{bytes}}).front());
    return upright(image.encoded.empty() ? std::move(image) : decode_image({bytes}), bytes);
  });
}

scene::Panorama import_environment(std::string_view bytes, const Limits& limits) {
  return guarded([&] {
    check_content(bytes);
    const Files none;
    const Options options{.limits = limits};
    Context context(none, options);
    return read_panorama(context, bytes);
  });
}

}  // namespace offstage::import
