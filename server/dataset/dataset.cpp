#include "server/dataset/dataset.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "renderer/import/named_files.h"

namespace offstage::server {

std::shared_ptr<const Dataset> Dataset::of(const v1::RenderJob& spec, std::shared_ptr<const Job> job) {
  if (spec.dataset() == v1::RenderJob::COCO) return make_coco(spec, std::move(job));
  return spec.dataset() == v1::RenderJob::BOP ? make_bop(spec, std::move(job)) : nullptr;
}

Dataset::Dataset(const v1::RenderJob& spec, std::shared_ptr<const Job> job) : job_(std::move(job)) {
  const auto has_label = [](const v1::Object& object) { return !object.label().empty(); };
  const bool all = std::ranges::none_of(spec.objects(), has_label);
  std::set<uint32_t> listed;
  for (uint32_t i = 0; i < job_->ids().size(); ++i) {
    const scene::IdEntry& entry = job_->ids()[i];
    if ((all || has_label(spec.objects(static_cast<int>(entry.object)))) && listed.insert(entry.id).second)
      annotated_.push_back(i);
  }
}

std::string Dataset::name_outputs(v1::Frame& frame, const std::string& folder, const std::string& pictures) {
  std::string picture;
  for (v1::OutputData& output : *frame.mutable_outputs()) {
    const bool jpeg = output.format() == v1::Output::JPEG;
    const bool is_picture = output.kind() == v1::Output::COLOR && (jpeg || output.format() == v1::Output::PNG);
    const std::string kind =
        output.kind() == v1::Output::ID ? "ids" : import::folded_name(v1::Output::Kind_Name(output.kind()));
    output.set_path(fmt::format("{}{}/{:06}.{}", folder, is_picture ? pictures : kind, frame.index(),
                                jpeg ? "jpg" : import::folded_name(v1::Output::Format_Name(output.format()))));
    if (is_picture && picture.empty()) picture = output.path().substr(folder.size());
  }
  return picture;
}

v1::OutputData& add_file(v1::Frame& frame, const std::string& path, std::string data) {
  v1::OutputData& output = *frame.add_outputs();
  output.set_path(path);
  output.set_size(data.size());
  output.set_data(std::move(data));
  return output;
}

v1::OutputData& add_member(v1::Frame& frame, const std::string& path, const std::string& member, std::string json) {
  v1::OutputData& output = add_file(frame, path, std::move(json));
  output.set_member(member);
  return output;
}

}  // namespace offstage::server
