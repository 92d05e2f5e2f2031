// The places where a job names an asset.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "offstage/v1/job.pb.h"

namespace offstage {

inline constexpr auto kBuiltInEnvironments =
    std::to_array<std::string_view>({"studio", "product", "soft", "daylight", "dramatic"});

// An asset of the same name comes first, unless it is a model or the name is the default's.
bool is_built_in(const v1::RenderJob& job, const std::string& environment);

enum class AssetKind : uint8_t { kModel, kEnvironment, kPicture };

// `field` is such as "objects[2].model". Empty names and built-in environments are skipped.
void for_each_name(v1::RenderJob& job,
                   const std::function<void(AssetKind, const std::string& field, std::string& name)>& visit);
void for_each_name(const v1::RenderJob& job,
                   const std::function<void(AssetKind, const std::string& field, const std::string& name)>& visit);

}  // namespace offstage
