#include "server/job/keys.h"

#include <google/protobuf/util/field_mask_util.h>

#include "proto/job_names.h"
#include "proto/sha256.h"

namespace offstage::server {

std::string job_key(const v1::RenderJob& job, const std::map<std::string, std::string>& contents) {
  using google::protobuf::util::FieldMaskUtil;
  google::protobuf::FieldMask left_out;
  FieldMaskUtil::FromString("assets,frames,outputs,pictures,views", &left_out);
  google::protobuf::FieldMask kept;
  FieldMaskUtil::Subtract<v1::RenderJob>(FieldMaskUtil::GetFieldMaskForAllFields<v1::RenderJob>(), left_out, &kept);
  v1::RenderJob rest;
  FieldMaskUtil::MergeMessageTo(job, kept, {}, &rest);

  for (v1::Object& object : *rest.mutable_objects()) object.clear_label();
  for_each_name(rest, [&](AssetKind, const std::string&, std::string& name) {
    if (contents.contains(name)) name = contents.at(name);
  });
  return sha256(rest.SerializeAsString());
}

std::string view_key(const std::string& job_key, v1::View view) {
  view.clear_name();
  return sha256(job_key + view.SerializeAsString());
}

}  // namespace offstage::server
