#include "server/run/frame_message.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <glm/matrix.hpp>

#include "common/thread_pool.h"
#include "proto/utf8.h"
#include "renderer/encode/encode.h"
#include "renderer/encode/id_regions.h"

namespace offstage::server {
namespace {

using v1::Output;

constexpr int kMaxWarnings = 100;
constexpr std::size_t kMaxWarningBytes = 2000;
// A list entry's tag and length.
constexpr std::size_t kEntryOverhead = 4;

void add_outputs(v1::Frame& frame, const std::vector<OutputSpec>& outputs, const frame::Result& result,
                 bool far_given) {
  std::vector<OutputFile> encoded(outputs.size());
  parallel_for(outputs.size(), [&](std::size_t i) { encoded[i] = encode_output(outputs[i], result, far_given); });
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const OutputSpec& output = outputs[i];
    v1::OutputData& data = *frame.add_outputs();
    data.set_kind(output.kind);
    data.set_format(output.format);
    data.set_size(encoded[i].bytes.size());
    data.set_data(std::move(encoded[i].bytes));
    if (output.kind == Output::DEPTH && output.format == Output::PNG) data.set_depth_scale(output.depth_scale);
    if (!encoded[i].warning.empty()) frame.add_warnings(encoded[i].warning);
  }
}

void add_rows(google::protobuf::RepeatedField<double>& list, const glm::dmat4& matrix) {
  list.Reserve(16);
  // Adding 0 turns a negative zero into a plain one.
  for (int i = 0; i < 16; ++i) list.Add(matrix[i % 4][i / 4] + 0.0);
}

glm::dmat4 in_axes(const glm::dmat4& world_from_camera, v1::Camera::Axes axes) {
  return axes == v1::Camera::OPENCV ? scene::flip_camera_axes(world_from_camera) : world_from_camera;
}

// Returns its pixels.
uint32_t add_box(google::protobuf::RepeatedField<uint32_t>& box, const encode::IdRegion& region) {
  for (const uint32_t value : {region.x, region.y, region.width, region.height}) box.Add(value);
  return static_cast<uint32_t>(region.pixels);
}

void add_ids(v1::Frame& frame, const Job& job, const PlannedFrame& planned, const sensor::Developed& result) {
  const std::vector<encode::IdRegion> regions = encode::id_regions(result.pixels(result.id, outputs::kId));
  const glm::dmat4 camera_from_world = glm::inverse(in_axes(planned.request.camera.world_from_camera, planned.axes));
  for (const scene::IdEntry& id : planned.posed->ids) {
    v1::IdEntry& entry = *frame.add_ids();
    entry.set_id(id.id);
    entry.set_object(id.object);
    entry.set_label(job.label(id.object));
    if (id.node) {
      entry.set_node(*id.node);
      entry.set_node_name(job.node_name(id.object, *id.node));
    }
    add_rows(*entry.mutable_camera_from_object(), camera_from_world * id.world_from_local);
    const auto region = std::ranges::lower_bound(regions, id.id, {}, &encode::IdRegion::id);
    if (region != regions.end() && region->id == id.id) entry.set_pixels(add_box(*entry.mutable_box(), *region));
    const auto whole = result.silhouettes.find(id.id);
    if (whole != result.silhouettes.end()) {
      entry.set_amodal_pixels(add_box(*entry.mutable_amodal_box(), whole->second));
      entry.set_visible_share(static_cast<double>(entry.pixels()) / entry.amodal_pixels());
    } else if (planned.request.outputs.amodal) {
      entry.set_amodal_pixels(0);
      entry.set_visible_share(0);
    }
  }
}

// Whether every value from `first`, in steps of `stride`, is 0.
template <typename Value>
bool all_zero(const std::vector<Value>& values, std::size_t first = 0, std::size_t stride = 1) {
  for (std::size_t i = first; i < values.size(); i += stride) {
    if (values[i] != 0) return false;
  }
  return true;
}

bool only_background(const std::vector<uint8_t>& rgba, const std::optional<glm::vec3>& background) {
  if (!background || rgba.empty()) return all_zero(rgba, 3, 4);
  return glm::vec3(rgba[0], rgba[1], rgba[2]) == glm::round(*background * 255.0F) &&
         std::equal(rgba.begin() + 4, rgba.end(), rgba.begin());
}

std::optional<std::string> emptiness(const frame::Request& request, const frame::Result& result) {
  const std::size_t pieces = request.scene->pieces.size();
  if (pieces == 0) {
    if (request.lighting.skybox) return std::nullopt;
    return "the picture is empty: the scene has nothing visible in it";
  }
  // A skybox or an image fills the colour outputs, so with one they cannot tell.
  const bool filled = request.lighting.skybox || request.look.background_image;
  const bool colored = request.outputs.color || request.outputs.linear_color;
  const bool no_color =
      filled && colored ? result.statistics.pieces_culled >= pieces
                        : only_background(result.color, request.look.background) && all_zero(result.linear_color, 3, 4);
  const auto hit = [&](const outputs::Row& row) {
    return !row.kind.value.empty() && std::visit([&](auto values) { return !all_zero(result.*values); }, row.values);
  };
  if (!no_color || std::ranges::any_of(outputs::kRows, hit)) return std::nullopt;

  if (request.outputs.flow && result.statistics.pieces_culled < pieces) return std::nullopt;  // It may all be still.

  const scene::WorldAxes world{request.outputs.z_up};
  const scene::Bounds bounds = world.out(request.scene->bounds);
  const glm::dvec4 eye = world.out(request.camera.world_from_camera)[3];
  return fmt::format(
      "the picture is empty: the camera, at ({:.4g}, {:.4g}, {:.4g}), sees none of the scene, which lies between "
      "({:.4g}, {:.4g}, {:.4g}) and ({:.4g}, {:.4g}, {:.4g}); check its direction, axes and clip planes, and the "
      "models' units",
      eye.x, eye.y, eye.z, bounds.min.x, bounds.min.y, bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z);
}

std::optional<std::string> unused_settings(const frame::Request& request) {
  const frame::Look usual;
  const frame::Look& look = request.look;
  const bool given = look.paths != usual.paths || look.bounces != usual.bounces || look.denoise != usual.denoise ||
                     request.camera.lens_radius > 0;
  if (!given || look.quality == frame::Quality::kHigh) return std::nullopt;
  return "samples, bounces, denoise and aperture do nothing at standard quality; set the quality to high";
}

v1::FrameCamera describe_camera(const PlannedFrame& planned, scene::WorldAxes world) {
  const scene::Camera& camera = planned.request.camera;
  v1::FrameCamera out;
  out.set_width(camera.width);
  out.set_height(camera.height);
  v1::Intrinsics& intrinsics = *out.mutable_intrinsics();
  intrinsics.set_fx(camera.focal.x);
  intrinsics.set_fy(camera.focal.y);
  intrinsics.set_cx(camera.principal.x);
  intrinsics.set_cy(camera.principal.y);
  out.set_orthographic(camera.orthographic);
  out.set_axes(planned.axes);
  add_rows(*out.mutable_world_from_camera(), world.out(in_axes(camera.world_from_camera, planned.axes)));
  out.set_clip_near(camera.clip_near);
  out.set_clip_far(camera.clip_far);
  for (int i = 0; i < 3; ++i) out.add_target(world.out(planned.target)[i]);
  if (const std::optional<scene::Distortion>& given = camera.distortion) {
    out.mutable_distortion()->set_fisheye(given->fisheye);
    out.mutable_distortion()->mutable_coefficients()->Add(given->coefficients.begin(),
                                                          given->coefficients.begin() + given->count);
  }
  return out;
}

}  // namespace

void add_statistics(v1::Statistics& out, const frame::Statistics& statistics, bool native) {
  out.set_draws(statistics.draws);
  out.set_triangles(statistics.triangles);
  out.set_together(statistics.together);
  out.set_culled(statistics.pieces_culled);
  out.set_gpu_allocations(statistics.gpu_allocations);
  out.set_pipelines_built(statistics.pipelines_built);
  out.set_record_ms(statistics.record_ms);
  out.set_direct_ms(statistics.direct_ms);
  out.set_compute_ms(statistics.compute_ms);

  v1::PassPlan& plan = *out.mutable_plan();
  plan.set_native(native);
  plan.set_modelled_load_bytes(statistics.plan.loaded_bytes);
  plan.set_modelled_store_bytes(statistics.plan.stored_bytes);
  plan.set_modelled_preserve_all_bytes(statistics.plan.preserve_all_bytes);
  for (const plan::PassReport& report : statistics.plan.passes) {
    v1::Pass& pass = *plan.add_passes();
    pass.set_name(report.name);
    pass.set_queue(report.queue);
    for (const plan::AttachmentReport& access : report.attachments) {
      v1::Attachment& attachment = *pass.add_attachments();
      attachment.set_name(access.name);
      attachment.set_begin(access.begin);
      attachment.set_end(access.end);
      attachment.set_preserve_source(access.preserve_source);
    }
  }
}

void bound_warnings(v1::Frame& frame) {
  const int excess = frame.warnings_size() - kMaxWarnings;
  if (excess > 0) {
    frame.mutable_warnings()->DeleteSubrange(kMaxWarnings, excess);
    frame.add_warnings(fmt::format("{} more warnings are left out", excess));
  }
  for (std::string& warning : *frame.mutable_warnings()) warning = valid_utf8(warning, kMaxWarningBytes);
}

v1::Adapter describe_adapter(const gpu::DeviceInfo& device, uint32_t index) {
  v1::Adapter adapter;
  adapter.set_index(index);
  adapter.set_name(device.adapters[index].name);
  adapter.set_driver(device.adapters[index].driver);
  adapter.set_software(device.adapters[index].software);
  return adapter;
}

void complete_frame(v1::Frame& frame, const Job& job, const PlannedFrame& planned, const sensor::Developed& result,
                    const gpu::DeviceInfo& device) {
  const auto start = std::chrono::steady_clock::now();
  if (planned.time) frame.set_time(*planned.time);
  frame.set_turn(planned.turn);
  frame.set_variant(planned.variant);
  *frame.mutable_camera() = describe_camera(planned, job.world());
  *frame.mutable_adapter() = describe_adapter(device, device.adapter_index);

  // The frame's own warnings go before any that it came with, which may be many.
  google::protobuf::RepeatedPtrField<std::string> earlier;
  earlier.Swap(frame.mutable_warnings());
  if (auto warning = emptiness(planned.request, result)) frame.add_warnings(std::move(*warning));
  if (auto warning = unused_settings(planned.request)) frame.add_warnings(std::move(*warning));
  if (planned.request.outputs.flow && !planned.next)
    frame.add_warnings("its flow is 0, since no frame follows it: give flow_to, a turntable or a frame rate");
  add_outputs(frame, job.outputs(), result, planned.far_given);
  if (planned.request.outputs.id) add_ids(frame, job, planned, result);
  frame.mutable_warnings()->MergeFrom(earlier);
  bound_warnings(frame);

  v1::Statistics& statistics = *frame.mutable_statistics();
  add_statistics(statistics, result.statistics, device.native_render_passes);
  statistics.set_encode_ms(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
}

std::vector<v1::RenderResponse> split_frame(v1::Frame frame, std::size_t message_bytes) {
  std::vector<v1::RenderResponse> responses(1);
  std::size_t room = message_bytes;  // In the frame's own message.
  for (int i = 0; i < frame.outputs_size(); ++i) {
    std::string& data = *frame.mutable_outputs(i)->mutable_data();
    if (data.size() <= room) {
      room -= data.size();
      continue;
    }
    std::string whole = std::exchange(data, {});
    for (std::size_t offset = 0; offset < whole.size(); offset += message_bytes) {
      v1::FramePart& part = *responses.emplace_back().mutable_part();
      part.set_output(i);
      if (whole.size() <= message_bytes) {
        part.set_data(std::move(whole));
        break;
      }
      part.set_data(whole.substr(offset, message_bytes));
    }
  }

  google::protobuf::RepeatedPtrField<v1::IdEntry> ids;
  ids.Swap(frame.mutable_ids());
  google::protobuf::RepeatedPtrField<v1::IdEntry>* list = frame.mutable_ids();
  for (v1::IdEntry& entry : ids) {
    const std::size_t bytes = entry.ByteSizeLong() + kEntryOverhead;
    if (bytes > room) {
      list = responses.emplace_back().mutable_part()->mutable_ids();
      room = std::max(message_bytes, bytes);
    }
    room -= bytes;
    list->Add(std::move(entry));
  }

  frame.set_parts(static_cast<uint32_t>(responses.size() - 1));
  *responses.front().mutable_frame() = std::move(frame);
  return responses;
}

}  // namespace offstage::server
