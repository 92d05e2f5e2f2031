#include "server/dataset/coco.h"

#include <map>

namespace offstage::server {
namespace coco {
namespace {

// The lengths of runs down one column after another, starting with one outside the mask.
std::vector<int64_t> runs_of(const v1::IdEntry& entry, const sensor::Developed& pixels) {
  std::vector<int64_t> runs;
  int64_t end = 0;
  for (uint64_t x = entry.box(0); x < entry.box(0) + entry.box(2); ++x) {
    for (uint64_t y = entry.box(1); y < entry.box(1) + entry.box(3); ++y) {
      if (pixels.id[(y * pixels.width) + x] != entry.id()) continue;
      const auto place = static_cast<int64_t>((x * pixels.height) + y);
      if (runs.empty() || place > end) runs.insert(runs.end(), {place - end, 0});
      ++runs.back();
      end = place + 1;
    }
  }
  if (end < std::ssize(pixels.id)) runs.push_back(std::ssize(pixels.id) - end);
  return runs;
}

// From the fourth on, each is the difference from the one two before. It is written five bits at a time from the
// lowest, with a sixth that says whether more follow.
std::string as_text(const std::vector<int64_t>& runs) {
  std::string text;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    int64_t left = runs[i] - (i > 2 ? runs[i - 2] : 0);
    for (bool more = true; more; left >>= 5) {
      more = left < -16 || left > 15;
      text += static_cast<char>('0' + (left & 31) + (more ? 32 : 0));
    }
  }
  return text;
}

}  // namespace

Json annotation_of(const v1::IdEntry& entry, const sensor::Developed& pixels, uint64_t image, uint32_t category) {
  Json annotation{
      {"image_id", image},
      {"category_id", category},
      {"bbox", entry.box()},
      {"area", entry.pixels()},
      {"iscrowd", 0},
      {"segmentation", {{"size", {pixels.height, pixels.width}}, {"counts", as_text(runs_of(entry, pixels))}}},
      {"instance_id", entry.id()}};
  if (entry.has_visible_share()) annotation["visible_share"] = entry.visible_share();
  return annotation;
}

void add_image(v1::Frame& frame, const std::string& file, uint64_t image, const std::string& picture, Json annotations,
               std::size_t most) {
  for (std::size_t i = 0; i < annotations.size(); ++i) annotations[i]["id"] = (uint64_t{frame.index()} * most) + i + 1;
  const Json described{
      {"id", image}, {"file_name", picture}, {"width", frame.camera().width()}, {"height", frame.camera().height()}};
  add_member(frame, file, "images", described.dump()).set_adds_items(true);
  const std::string list = annotations.dump();
  add_member(frame, file, "annotations", list.substr(1, list.size() - 2)).set_adds_items(true);
}

void add_categories(v1::Frame& frame, const std::string& file, const std::vector<std::string>& names) {
  Json categories = Json::array();
  for (const std::string& name : names)
    categories.push_back({{"id", categories.size() + 1}, {"name", name}, {"supercategory", "object"}});
  add_member(frame, file, "categories", categories.dump(-1, ' ', false, Json::error_handler_t::replace));
  add_member(frame, file, "info", R"({"description":"Rendered by Offstage"})");
  add_member(frame, file, "licenses", "[]");
}

}  // namespace coco

namespace {

class Coco final : public Dataset {
 public:
  Coco(const v1::RenderJob& spec, std::shared_ptr<const Job> owner) : Dataset(spec, std::move(owner)) {
    std::vector<std::string> labels;
    std::map<std::string, uint32_t> numbers;
    for (const uint32_t index : annotated()) {
      const scene::IdEntry& entry = job().ids()[index];
      const std::string node = entry.node ? job().node_name(entry.object, *entry.node) : "";
      numbers[labels.emplace_back(node.empty() ? job().label(entry.object) : node)];
    }
    for (auto& [name, number] : numbers) {
      names_.push_back(name);
      number = static_cast<uint32_t>(names_.size());
    }
    for (const std::string& label : labels) categories_.push_back(numbers[label]);
  }

  void add_files(v1::Frame& frame, const PlannedFrame& /*planned*/, const sensor::Developed& pixels,
                 bool first) const override {
    const std::string picture = name_outputs(frame, "", "images");
    const uint64_t image = uint64_t{frame.index()} + 1;
    coco::Json annotations = coco::Json::array();
    for (std::size_t i = 0; i < annotated().size(); ++i) {
      const v1::IdEntry& entry = frame.ids(static_cast<int>(annotated()[i]));
      if (entry.pixels() > 0) annotations.push_back(coco::annotation_of(entry, pixels, image, categories_[i]));
    }
    coco::add_image(frame, "annotations.json", image, picture, std::move(annotations), annotated().size());
    if (first) coco::add_categories(frame, "annotations.json", names_);
  }

 private:
  std::vector<std::string> names_;  // In order, so that jobs with the same labels number them alike.
  std::vector<uint32_t> categories_;
};

}  // namespace

std::shared_ptr<const Dataset> make_coco(const v1::RenderJob& spec, std::shared_ptr<const Job> job) {
  return std::make_shared<Coco>(spec, std::move(job));
}

}  // namespace offstage::server
