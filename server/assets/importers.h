// From files to the values that the asset cache holds. Decoding is done by a child process, which is
// killed soon after `abandoned` returns true.
#pragma once

#include <string>

#include "server/assets/intake.h"

namespace offstage::server {

// A scene::Model. As with the next, errors leave out the name: every job that waits for an import has its own.
AssetCache::Value make_model(AssetStore& store, const std::string& name, const import::Files& files,
                             bool placeholder_textures, const std::function<bool()>& abandoned);

// A scene::Environment, from the disk cache if it is there.
AssetCache::Value make_environment(AssetStore& store, const std::string& sha256, std::string_view bytes,
                                   const std::function<bool()>& abandoned);
AssetCache::Value make_built_in(AssetStore& store, const std::string& name, uint32_t version);

// A scene::Image.
AssetCache::Value make_picture(AssetStore& store, std::string_view bytes, const std::function<bool()>& abandoned);

// A residency::DecodeTexture.
scene::Image make_texture(AssetStore& store, const scene::Image& image, uint32_t level, bool srgb,
                          const std::function<bool()>& abandoned);

}  // namespace offstage::server
