#include "server/job/outputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "server/job/field.h"
#include "server/job/limits.h"

namespace offstage::server {
namespace {

using v1::Output;

// The first is the default.
std::vector<Output::Format> formats_of(const outputs::Row& row) {
  if (row.kind.channels == 0) return {Output::NPY};
  if (row.eight_bit()) return {Output::PNG, Output::JPEG, Output::WEBP, Output::NPY};
  if (row.kind.png == nullptr) return {Output::NPY, Output::EXR};
  return {Output::NPY, Output::EXR, Output::PNG};
}

OutputSpec read_output(const v1::Output& output, const Field& at) {
  (at / "kind").choice(output.kind(), Output::Kind_MAX);
  (at / "format").choice(output.format(), Output::Format_MAX);
  OutputSpec out;
  if (output.kind() != Output::KIND_UNSPECIFIED) out.kind = output.kind();
  const std::vector<Output::Format> formats = formats_of(out.row());
  out.format = output.format() == Output::FORMAT_UNSPECIFIED ? formats.front() : output.format();
  if (std::ranges::find(formats, out.format) == formats.end()) {
    std::vector<std::string> names(formats.size());
    std::ranges::transform(formats, names.begin(), [](Output::Format format) { return Output::Format_Name(format); });
    (at / "format")
        .fail(fmt::format("is {}, but {} must be one of {}", Output::Format_Name(out.format),
                          Output::Kind_Name(out.kind), fmt::join(names, ", ")));
  }
  if (output.has_quality()) {
    if (out.format != Output::JPEG && out.format != Output::WEBP) (at / "quality").fail("is only for JPEG and WEBP");
    (at / "quality").number(static_cast<double>(output.quality()), {.min = 1, .max = 100});
    out.quality = static_cast<int>(output.quality());
  }
  if (output.has_depth_scale()) {
    if (out.kind != Output::DEPTH || out.format != Output::PNG) (at / "depth_scale").fail("is only for DEPTH as PNG");
    out.depth_scale = (at / "depth_scale").number(output.depth_scale(), kPositive);
    out.scale_given = true;
  }
  return out;
}

std::string encode_pixels(const OutputSpec& spec, const encode::Pixels<uint8_t>& pixels) {
  if (spec.row().kind.channels == 0) {
    return encode::npy_header("|u1", std::array<uint64_t, 3>{pixels.height, pixels.width, pixels.channels}) +
           std::string(pixels.values.begin(), pixels.values.end());
  }
  if (spec.format == Output::PNG && spec.opaque)
    return encode::png({pixels.width, pixels.height, 3, encode::over_white(pixels.values)});
  if (spec.format == Output::JPEG) return encode::jpeg(pixels, spec.quality);
  if (spec.format == Output::WEBP) return encode::webp(pixels, spec.quality);
  return spec.format == Output::PNG ? encode::png(pixels) : encode::npy(pixels);
}

template <typename Value>
std::string encode_pixels(const OutputSpec& spec, const encode::Pixels<Value>& pixels) {
  return spec.format == Output::EXR ? encode::exr(pixels) : encode::npy(pixels);
}

}  // namespace

const outputs::Row& OutputSpec::row() const {
  const auto same = [](unsigned char in_table, char in_proto) { return std::toupper(in_table) == in_proto; };
  for (const outputs::Row& row : outputs::kRows) {
    if (std::ranges::equal(row.name, Output::Kind_Name(kind), same)) return row;
  }
  throw Error(Reason::kInternal, fmt::format("the output {} has no row in the table", Output::Kind_Name(kind)));
}

std::vector<OutputSpec> read_outputs(const v1::RenderJob& job) {
  const Field root;
  (root / "outputs").count(job.outputs_size(), kMaxOutputs, "outputs");
  std::vector<OutputSpec> specs(std::max(job.outputs_size(), 1));
  for (int i = 0; i < job.outputs_size(); ++i) specs[i] = read_output(job.outputs(i), root.item("outputs", i));
  if (job.dataset() == v1::RenderJob::DATASET_UNSPECIFIED) return specs;

  const auto is = [](Output::Kind kind, std::initializer_list<Output::Format> formats) {
    return [=](const OutputSpec& spec) { return spec.kind == kind && std::ranges::count(formats, spec.format) > 0; };
  };
  if (std::ranges::none_of(specs, is(Output::COLOR, {Output::PNG, Output::JPEG}))) specs.emplace_back();
  if (job.dataset() == v1::RenderJob::BOP && std::ranges::none_of(specs, is(Output::DEPTH, {Output::PNG})))
    specs.push_back({.kind = Output::DEPTH, .scale_given = true});
  for (OutputSpec& spec : specs) spec.opaque = true;
  return specs;
}

outputs::Wanted wanted_outputs(std::span<const OutputSpec> specs, const v1::RenderJob& job) {
  outputs::Wanted wanted{.color = false, .z_up = job.world_up() == v1::Object::Z};
  for (const OutputSpec& spec : specs) wanted.*spec.row().wanted = true;
  wanted.id |= wanted.amodal || job.dataset() != v1::RenderJob::DATASET_UNSPECIFIED;
  const v1::RenderJob::Translucency translucency = job.translucency();
  if (translucency == v1::RenderJob::SOLID) wanted.translucency = scene::Translucency::kSolid;
  if (translucency == v1::RenderJob::IGNORED) wanted.translucency = scene::Translucency::kIgnored;
  return wanted;
}

void check_highest_id(std::span<const OutputSpec> specs, uint32_t id) {
  const Field root;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].kind != Output::ID || specs[i].format != Output::PNG || id <= UINT16_MAX) continue;
    root.item("outputs", i)
        .fail(fmt::format("is ID as PNG, which holds ids up to {}, but the job's go up to {}: use NPY or EXR",
                          UINT16_MAX, id));
  }
}

OutputFile encode_output(const OutputSpec& spec, const outputs::Planes& planes, bool far_given) {
  const outputs::Row& row = spec.row();
  if (spec.format == Output::PNG && row.kind.png != nullptr) {
    outputs::Png png =
        row.kind.png(planes, {.depth_scale = spec.depth_scale, .may_clip = spec.scale_given || far_given});
    return {std::move(png.bytes), std::move(png.warning)};
  }
  return {std::visit([&](auto values) { return encode_pixels(spec, planes.pixels(planes.*values, row.kind)); },
                     row.values)};
}

}  // namespace offstage::server
