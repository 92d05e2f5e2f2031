#include "server/assets/importers.h"

#include "common/error.h"
#include "proto/sha256.h"
#include "renderer/sandbox/fields.h"

namespace offstage::server {
namespace {

// The memory that values own. It walks the lists that the decoder's answer does, so it can miss no member.
struct Owned {
  uint64_t bytes = 0;

  template <typename T>
  void operator()(const T& value) {
    if constexpr (requires { value.has_value(); }) {
      if (value) (*this)(*value);
    } else if constexpr (requires { value.data(); }) {
      if constexpr (requires { value.capacity(); }) bytes += value.capacity() * sizeof(value[0]);
      if constexpr (!sandbox::Plain<typename T::value_type>) {
        for (const auto& element : value) (*this)(element);
      }
    } else if constexpr (requires { sandbox::visit_fields(value, *this); }) {
      sandbox::visit_fields(value, *this);
    }
  }
};

template <typename... Values>
uint64_t bytes_of(const Values&... values) {
  Owned owned;
  (owned(values), ...);
  return owned.bytes;
}

AssetCache::Value prefiltered(AssetStore& store, const std::string& sha256,
                              const std::function<scene::Panorama()>& panorama) {
  std::optional<scene::Environment> loaded = store.disk.load(sha256);
  const bool on_disk = loaded.has_value();
  const auto environment =
      std::make_shared<const scene::Environment>(on_disk ? std::move(*loaded) : scene::prefilter(panorama()));
  ++(on_disk ? store.counters.environment_disk_hits : store.counters.environment_imports);
  if (!on_disk) store.cache.run_later([&store, sha256, environment] { store.disk.store(sha256, *environment); });
  return {environment, bytes_of(environment->atlas.rgba, environment->sky.rgba, environment->overhead)};
}

}  // namespace

AssetCache::Value make_model(AssetStore& store, const std::string& name, const import::Files& files,
                             bool placeholder_textures, const std::function<bool()>& abandoned) {
  const import::Options options{.limits = store.limits.model, .placeholder_textures = placeholder_textures};
  uint64_t bytes = 0;
  for (const auto& [path, file] : files) bytes += file.size();
  // The decoder's copy of the files, what it makes of them, and the server's copy of that.
  const MemoryGate::Reservation room = store.memory.reserve(3 * bytes, "decoding it", abandoned);
  const auto model = std::make_shared<const scene::Model>(store.decoder.model(name, files, options, abandoned));
  ++store.counters.model_imports;
  return {model, bytes_of(*model)};
}

AssetCache::Value make_environment(AssetStore& store, const std::string& sha256, std::string_view bytes,
                                   const std::function<bool()>& abandoned) {
  return prefiltered(store, sha256, [&] {
    // Floats take at least this much more than their file.
    const MemoryGate::Reservation room = store.memory.reserve(6 * bytes.size(), "decoding it", abandoned);
    return store.decoder.environment(bytes, store.limits.model, abandoned);
  });
}

scene::Image make_texture(AssetStore& store, const scene::Image& image, uint32_t level, bool srgb,
                          const std::function<bool()>& abandoned) {
  // The whole picture, half as much for the decoder's work, and our copy of the level.
  const uint64_t whole = uint64_t{4} * image.width * image.height;
  const uint64_t bytes = image.encoded.size() + whole + (whole / 2) + (whole >> (2 * level));
  return within(image.label, [&] {
    const MemoryGate::Reservation room = store.memory.reserve(bytes, "decoding it", abandoned);
    return store.decoder.texture(image, level, srgb, abandoned);
  });
}

AssetCache::Value make_picture(AssetStore& store, std::string_view bytes, const std::function<bool()>& abandoned) {
  // A photograph's pixels take about this much more than its file.
  const MemoryGate::Reservation room = store.memory.reserve(10 * bytes.size(), "decoding it", abandoned);
  const auto image = std::make_shared<const scene::Image>(store.decoder.picture(bytes, store.limits.model, abandoned));
  return {image, bytes_of(*image)};
}

AssetCache::Value make_built_in(AssetStore& store, const std::string& name, uint32_t version) {
  // Named by its pixels, like any other environment.
  scene::Panorama studio = scene::studio(version, name);
  const std::string hash =
      sha256({reinterpret_cast<const char*>(studio.rgb.data()), studio.rgb.size() * sizeof(float)});
  return prefiltered(store, hash, [&] { return std::move(studio); });
}

}  // namespace offstage::server
