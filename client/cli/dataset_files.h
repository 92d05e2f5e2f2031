// Writes down the files that the frames of a dataset bring.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "offstage/v1/frame.pb.h"

namespace offstage::cli {

class DatasetFiles {
 public:
  // Paths are within the dataset's folder.
  using Save = std::function<void(const std::filesystem::path&, std::string_view bytes)>;

  explicit DatasetFiles(Save save) : save_(std::move(save)) {}

  void add(const v1::Frame& frame);
  void finish();  // Saves the JSON files that all frames add to.

 private:
  struct Member {
    std::string name;
    std::string json;
    bool is_items = false;
  };
  struct Document {
    std::vector<Member> members;
    std::map<std::string, std::size_t> places;
  };

  Save save_;
  std::map<std::filesystem::path, Document> documents_;
};

}  // namespace offstage::cli
