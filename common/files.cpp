#include "common/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "common/error.h"

namespace offstage {
namespace {

namespace fs = std::filesystem;

Error file_error(std::string_view verb, const fs::path& path, std::error_code code) {
  return {Reason::kFileAccess, fmt::format("cannot {} \"{}\": {}", verb, to_utf8(path), code.message())};
}

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

fs::path path_from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

std::string to_utf8(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

std::string read_file(const fs::path& path) {
  std::error_code code;
  const auto size = fs::file_size(path, code);
  if (code) throw file_error("read", path, code);
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) throw file_error("read", path, last_error());
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code code;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), code);
  if (code) throw file_error("write", path, code);

  const fs::path temporary = path.parent_path() / fmt::format(".offstage-{:08x}.tmp", std::random_device()());
  std::ofstream file(temporary, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (file) {
    fs::rename(temporary, path, code);
  } else {
    code = last_error();
  }
  if (!file || code) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw file_error("write", path, code);
  }
}

}  // namespace offstage
