// Whole files, and paths as UTF-8.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace offstage {

// Bytes are held in std::string and viewed through std::string_view, as protobuf does, so they move without a copy.

std::filesystem::path path_from_utf8(std::string_view text);
std::string to_utf8(const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path);

// Readers see the old file or the whole new one, never a part. Missing folders are made.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace offstage
