// From files to the values that the asset cache holds. This is where decoding happens.
#pragma once

#include <string>

#include "server/assets.h"

namespace offstage::server {

// A scene::Model. As with the next, errors leave out the name: every job that waits for an import has its own.
AssetCache::Value make_model(AssetStore& store, const std::string& name, const import::Files& files,
                             bool placeholder_textures);

// A scene::Environment, from the disk cache if it is there.
AssetCache::Value make_environment(AssetStore& store, const std::string& sha256, std::string_view bytes);
AssetCache::Value make_studio(AssetStore& store, uint32_t version);

}  // namespace offstage::server
