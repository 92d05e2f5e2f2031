// Finding the files that a model names, without leaving its folder.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace offstage::client {

// A whole model, texture or environment. One that no server would take, or that memory cannot hold, throws
// kLimitExceeded.
std::string read_asset(const std::filesystem::path& path);

using FileVisitor =
    std::function<void(const std::string& name, const std::filesystem::path& path, std::string_view bytes)>;

// Visits the model, then each file that it names, directly or not, holding one in memory at a time. Names are relative
// to the model's folder. A file that is not there is left out: the server knows whether it matters.
// Where an absolute path leads to no file that may be read, the file below the readable folders whose path ends most
// like it stands for it.
//
// Returns the names that lead outside both the model's folder and `readable_folders`, by "..", an absolute path or a
// symbolic link. Those files are not opened. A name that was only guessed is left for the server to miss.
std::vector<std::string> visit_model_files(const std::filesystem::path& model,
                                           std::span<const std::filesystem::path> readable_folders,
                                           const FileVisitor& visit);

}  // namespace offstage::client
