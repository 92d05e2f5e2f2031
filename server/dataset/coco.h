// COCO's format for instance segmentation, which BOP's layout holds too.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "server/dataset/dataset.h"

namespace offstage::server::coco {

using Json = nlohmann::ordered_json;

// Without its id. The entry has pixels.
Json annotation_of(const v1::IdEntry& entry, const sensor::Developed& pixels, uint64_t image, uint32_t category);

// Numbers the annotations after the image, of which none has more than `most`.
void add_image(v1::Frame& frame, const std::string& file, uint64_t image, const std::string& picture, Json annotations,
               std::size_t most);

// They count from 1.
void add_categories(v1::Frame& frame, const std::string& file, const std::vector<std::string>& names);

}  // namespace offstage::server::coco
