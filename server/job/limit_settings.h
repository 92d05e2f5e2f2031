// The limits that --limit sets, under the names that GetInfo states them by.
#pragma once

#include <string_view>

#include "renderer/import/import.h"
#include "renderer/sandbox/decoder.h"
#include "server/job/limits.h"

namespace offstage::v1 {
class Limits;
}  // namespace offstage::v1

namespace offstage::server {

struct LimitSettings {
  JobLimits job;
  import::Limits model;
  sandbox::Caps decoder;
};

// From "NAME=VALUE", such as "upload_bytes=2GiB". Throws kInvalidJob with what is wrong.
void set_limit(LimitSettings& settings, std::string_view assignment);

void describe_limits(LimitSettings settings, v1::Limits& out);

}  // namespace offstage::server
