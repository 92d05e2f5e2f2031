#include "client/cli/overwrite_guard.h"

#include <fmt/format.h>

#include "client/cli/command.h"
#include "client/cli/values.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

std::size_t identity(const fs::path& path) {
  std::error_code code;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, code), code);
  const std::string name = to_utf8(code ? path : resolved);
  constexpr bool kIgnoresCase = fs::path::preferred_separator == '\\';  // Windows does.
  return std::hash<std::string>()(kIgnoresCase ? lower_case(name) : name);
}

}  // namespace

void OverwriteGuard::add_input(const fs::path& path) { inputs_.insert(identity(path)); }

bool OverwriteGuard::is_input(const fs::path& path) const { return inputs_.contains(identity(path)); }

void OverwriteGuard::add_output(const fs::path& path, std::string_view advice) {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("the output \"{}\" {}", to_utf8(path), why));
  };
  const std::size_t name = identity(path);
  if (inputs_.contains(name)) refuse("would overwrite an input; choose another name or folder");
  if (!outputs_.insert(name).second) refuse(fmt::format("would be written twice; {}", advice));
  std::error_code code;
  const fs::file_status status = fs::status(path, code);
  if (code == std::errc::not_a_directory || code == std::errc::filename_too_long)
    refuse("cannot be made: " + code.message());
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("is a folder or a device, not a file");
}

}  // namespace offstage::cli
