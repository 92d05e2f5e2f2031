#include "server/run/jobs.h"

#include <algorithm>

#include "common/cancellation.h"
#include "proto/status.h"
#include "server/job/model_info.h"

namespace offstage::server {
namespace {

// Enough to tell which job was there if the process dies.
LogFields summary_of(const v1::RenderJob& spec) {
  LogFields fields{{"objects", static_cast<uint64_t>(spec.objects_size())}};
  const auto first = std::ranges::find_if(spec.objects(), &v1::Object::has_model);
  if (first != spec.objects().end()) fields.push_back({"model", first->model()});
  if (!spec.frames().empty()) fields.push_back({"first_frame", uint64_t{spec.frames(0).first()}});
  return fields;
}

void with_job(Context& context, v1::RenderJob& spec, AssetIntake::Scope scope, const ClientStream& client,
              const ReceiveFiles& receive_files, const std::function<void(const std::shared_ptr<const Job>&)>& use) {
  client.record.log("started", summary_of(spec));
  validate(spec);
  AssetIntake intake(context.assets(), client.ticket, spec, scope);
  spec.clear_assets();
  Lease message(client.ticket);
  message.add(spec.SpaceUsedLong());
  receive_files(intake);
  use(client.record.metrics().timed(Phase::kImport, [&] {
    return std::make_shared<const Job>(spec, intake.finish(client.cancelled), client.cancelled);
  }));
}

// What decides where its models are.
v1::RenderJob models_of(v1::RenderJob& spec) {
  v1::RenderJob models;
  models.set_version(spec.version());
  models.mutable_camera()->set_width(1);  // The default may be beyond the server's limit.
  models.mutable_camera()->set_height(1);
  models.set_world_up(spec.world_up());
  models.set_placeholder_textures(spec.placeholder_textures());
  if (spec.has_time()) models.set_time(spec.time());
  models.mutable_assets()->swap(*spec.mutable_assets());
  models.mutable_objects()->Swap(spec.mutable_objects());
  for (v1::Object& object : *models.mutable_objects()) {
    object.clear_material();
    object.clear_materials();
    if (object.has_mesh()) object.mutable_mesh()->clear_picture();
  }
  return models;
}

}  // namespace

void count_job(Context& context, CallRecord& record, const std::function<void()>& body) {
  JobCounters& counters = context.counters();
  ++counters.jobs;
  ++counters.active;
  try {
    record.run(body);
    record.metrics().observe_job(record.age());
    record.log("finished", record.totals());
    --counters.active;
  } catch (...) {
    if (to_error(std::current_exception()).reason() != Reason::kCancelled) ++counters.failed;
    --counters.active;
    throw;
  }
}

void render_job(Context& context, v1::RenderJob& spec, const ClientStream& client, const ReceiveFiles& receive_files) {
  with_job(context, spec, client.next_request ? AssetIntake::Scope::kMoreViews : AssetIntake::Scope::kJob, client,
           receive_files, [&](const std::shared_ptr<const Job>& job) { render_batch(context, spec, job, client); });
}

void inspect_job(Context& context, v1::RenderJob& spec, const ClientStream& client, const ReceiveFiles& receive_files) {
  v1::RenderJob models = models_of(spec);
  with_job(context, models, AssetIntake::Scope::kModels, client, receive_files,
           [&](const std::shared_ptr<const Job>& job) {
             for (int i = 0; i < models.objects_size(); ++i) {
               for (v1::ModelInfo& part : split_info(describe_model(*job, i, models.objects(i).model()))) {
                 v1::RenderResponse response;
                 *response.mutable_model() = std::move(part);
                 if (!client.write(std::move(response))) throw cancellation();
               }
             }
           });
}

}  // namespace offstage::server
