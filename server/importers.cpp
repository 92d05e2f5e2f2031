#include "server/importers.h"

#include "common/error.h"
#include "proto/sha256.h"

namespace offstage::server {
namespace {

template <typename... Vectors>
uint64_t bytes_of(const Vectors&... vectors) {
  return (... + (vectors.capacity() * sizeof(typename Vectors::value_type)));
}

uint64_t shape_bytes(const scene::Shape& shape) { return bytes_of(shape.positions, shape.normals, shape.tangents); }

uint64_t model_bytes(const scene::Model& model) {
  uint64_t bytes = bytes_of(model.images, model.materials, model.primitives, model.meshes, model.nodes);
  for (const scene::Image& image : model.images) bytes += bytes_of(image.rgba);
  for (const scene::Primitive& primitive : model.primitives) {
    bytes += shape_bytes(primitive.shape) + bytes_of(primitive.uvs[0], primitive.uvs[1], primitive.colors,
                                                     primitive.indices, primitive.influences, primitive.targets);
    for (const scene::MorphTarget& target : primitive.targets) {
      bytes += shape_bytes(target.offsets) + bytes_of(target.colors, target.uvs[0], target.uvs[1]);
    }
  }
  for (const scene::Node& node : model.nodes) bytes += bytes_of(node.name, node.children, node.weights, node.instances);
  for (const scene::Skin& skin : model.skins) bytes += bytes_of(skin.joints, skin.inverse_binds);
  for (const scene::Animation& animation : model.animations) {
    bytes += bytes_of(animation.channels);
    for (const scene::Channel& channel : animation.channels) bytes += bytes_of(channel.times, channel.values);
  }
  return bytes;
}

template <typename Read>
auto without_name(const std::string& name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    const std::string prefix = name + ": ";
    const std::string_view message = error.what();
    if (!message.starts_with(prefix)) throw;
    throw Error(error.reason(), std::string(message.substr(prefix.size())));
  }
}

AssetCache::Value prefiltered(AssetStore& store, const std::string& sha256,
                              const std::function<scene::Panorama()>& panorama) {
  std::optional<scene::Environment> loaded = store.disk.load(sha256);
  const bool on_disk = loaded.has_value();
  const auto environment =
      std::make_shared<const scene::Environment>(on_disk ? std::move(*loaded) : scene::prefilter(panorama()));
  ++(on_disk ? store.counters.environment_disk_hits : store.counters.environment_imports);
  if (!on_disk) store.cache.run_later([&store, sha256, environment] { store.disk.store(sha256, *environment); });
  return {environment, bytes_of(environment->atlas.rgba, environment->sky.rgba, environment->samples)};
}

}  // namespace

AssetCache::Value make_model(AssetStore& store, const std::string& name, const import::Files& files,
                             bool placeholder_textures, const std::function<bool()>& abandoned) {
  const import::Options options{.limits = store.limits.model, .placeholder_textures = placeholder_textures};
  const auto model = std::make_shared<const scene::Model>(
      without_name(name, [&] { return store.decoder.model(name, files, options, abandoned); }));
  ++store.counters.model_imports;
  return {model, model_bytes(*model)};
}

AssetCache::Value make_environment(AssetStore& store, const std::string& sha256, std::string_view bytes,
                                   const std::function<bool()>& abandoned) {
  return prefiltered(store, sha256, [&] {
    const std::string name = "environment";
    return without_name(name, [&] { return store.decoder.environment(name, bytes, store.limits.model, abandoned); });
  });
}

AssetCache::Value make_studio(AssetStore& store, uint32_t version) {
  // Named by its pixels, like any other environment.
  scene::Panorama studio = scene::studio(version);
  const std::string hash =
      sha256({reinterpret_cast<const char*>(studio.rgb.data()), studio.rgb.size() * sizeof(float)});
  return prefiltered(store, hash, [&] { return std::move(studio); });
}

}  // namespace offstage::server
