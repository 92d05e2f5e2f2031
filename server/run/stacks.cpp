#include "server/run/stacks.h"

#include <algorithm>

#include "common/thread_pool.h"

namespace offstage::server {
namespace {

template <typename Value>
std::string stacked(std::span<const sensor::Developed> views, const outputs::Kind& kind,
                    std::vector<Value> outputs::Planes::* values) {
  const encode::Pixels<Value> first = views.front().pixels(views.front().*values, kind);
  const std::array<uint64_t, 4> shape{views.size(), first.height, first.width, first.channels};
  std::string bytes = encode::npy_header(encode::kNpyType<Value>, std::span(shape).first(kind.channels == 1 ? 3 : 4));
  bytes.reserve(bytes.size() + (views.size() * first.values.size_bytes()));
  for (const sensor::Developed& view : views)
    bytes.append(reinterpret_cast<const char*>((view.*values).data()), first.values.size_bytes());
  return bytes;
}

}  // namespace

void add_stacks(v1::Frame& frame, std::span<const OutputSpec> outputs, std::span<const sensor::Developed> views) {
  frame.set_stacked(static_cast<uint32_t>(views.size()));
  for (const OutputSpec& spec : outputs) {
    if (std::ranges::count(frame.outputs(), spec.kind, &v1::OutputData::kind) == 0)
      frame.add_outputs()->set_kind(spec.kind);
  }
  parallel_for(frame.outputs_size(), [&](std::size_t i) {
    v1::OutputData& output = *frame.mutable_outputs(static_cast<int>(i));
    const outputs::Row& row = OutputSpec{.kind = output.kind()}.row();
    output.set_format(v1::Output::NPY);
    output.set_data(std::visit([&](auto values) { return stacked(views, row.kind, values); }, row.values));
    output.set_size(output.data().size());
  });
}

}  // namespace offstage::server
