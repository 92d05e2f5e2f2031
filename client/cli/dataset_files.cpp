#include "client/cli/dataset_files.h"

#include <fmt/format.h>

#include "client/lib/json.h"
#include "common/error.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

std::filesystem::path inside(const std::string& path) {
  if (path.empty() || path.starts_with('/') || path.find("..") != std::string::npos ||
      path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_./") != std::string::npos)
    throw Error(Reason::kInternal, fmt::format("the server sent {:?} as the name of a dataset's file", path));
  return path_from_utf8(path);
}

}  // namespace

void DatasetFiles::add(const v1::Frame& frame) {
  for (const v1::OutputData& output : frame.outputs()) {
    if (output.member().empty()) {
      save_(inside(output.path()), output.data());
      continue;
    }
    Document& document = documents_[inside(output.path())];
    const auto [place, added] = document.places.try_emplace(output.member(), document.members.size());
    if (added) document.members.push_back({.name = output.member(), .is_items = output.adds_items()});
    std::string& json = document.members[place->second].json;
    if (!output.adds_items()) json.clear();
    if (!json.empty() && !output.data().empty()) json += ",\n";
    json += output.data();
  }
}

void DatasetFiles::finish() {
  for (const auto& [path, document] : documents_) {
    std::string text;
    for (const Member& member : document.members) {
      text += fmt::format("{}{}: ", text.empty() ? "{\n" : ",\n", client::json_string(member.name));
      text += member.is_items ? "[" + member.json + "]" : member.json;
    }
    save_(path, text + "\n}\n");
  }
}

}  // namespace offstage::cli
