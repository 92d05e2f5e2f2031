#include "proto/utf8.h"

#include <nlohmann/json.hpp>

namespace offstage {

std::string valid_utf8(std::string_view text, std::size_t max_bytes) {
  using Json = nlohmann::json;
  const std::string quoted = Json(text.substr(0, max_bytes)).dump(-1, ' ', false, Json::error_handler_t::replace);
  return Json::parse(quoted).get<std::string>() + (text.size() > max_bytes ? "..." : "");
}

}  // namespace offstage
