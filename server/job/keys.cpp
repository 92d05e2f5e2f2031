#include "server/job/keys.h"

#include <google/protobuf/util/field_mask_util.h>

#include "proto/sha256.h"

namespace offstage::server {

std::string job_key(const v1::RenderJob& job, const std::map<std::string, std::string>& contents) {
  using google::protobuf::util::FieldMaskUtil;
  google::protobuf::FieldMask left_out;
  FieldMaskUtil::FromString("assets,frames,objects,outputs,views", &left_out);
  google::protobuf::FieldMask kept;
  FieldMaskUtil::Subtract<v1::RenderJob>(FieldMaskUtil::GetFieldMaskForAllFields<v1::RenderJob>(), left_out, &kept);
  v1::RenderJob rest;
  FieldMaskUtil::MergeMessageTo(job, kept, {}, &rest);

  const auto content = [&](const std::string& name) { return contents.contains(name) ? contents.at(name) : name; };
  rest.mutable_environment()->set_image(content(job.environment().image()));
  std::string text = rest.SerializeAsString();
  for (v1::Object object : job.objects()) {
    object.clear_label();
    if (object.has_model()) object.set_model(content(object.model()));
    text += object.SerializeAsString();
  }
  return sha256(text);
}

std::string view_key(const std::string& job_key, v1::View view) {
  view.clear_name();
  return sha256(job_key + view.SerializeAsString());
}

}  // namespace offstage::server
