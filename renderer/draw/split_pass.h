// Adds a pass to the graph with an estimate of its time, as several if it would not fit in one part of the frame.
// `work` is what a pixel costs, as a multiple of Pace::pixel_seconds.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

inline constexpr uint32_t kBandRows = 8;  // Whole groups of threads.

inline double pixels_of(const gpu::Rect& rect) { return static_cast<double>(rect.width) * rect.height; }

inline double seconds_for(const PassContext& context, const gpu::Rect& area, double work) {
  return pixels_of(area) * (work * context.pace.pixel_seconds);
}

// What goes on where `pass` left off.
plan::Pass sequel(plan::Pass pass);

// At least `count` bands, unless they would be lower than `unit`. Each but the first starts at a multiple of that.
std::vector<gpu::Rect> bands_of(const gpu::Rect& area, double count, uint32_t unit = kBandRows);

// The pixels of a view's area that something with this outline in the picture may cover.
std::optional<gpu::Rect> pixels_reached(const Outline& outline, const View& view, const gpu::Rect& area);

// `draw` covers the pass's area. It is split into bands.
void add_screen_pass(const PassContext& context, const plan::Pass& pass, double work, const gpu::Graph::Record& draw);

// A thread for each pixel of the first result's area. It is split into bands. The view becomes the first constants.
void add_compute_pass(const PassContext& context, const plan::Pass& pass, const View& view, double work,
                      const std::function<gpu::Variant(gpu::CommandList&)>& variant);

struct MeshDraw {
  const Batch* batch = nullptr;
  DrawStyle style;
  std::size_t variant = 0;
};

struct MeshPass {
  plan::Pass pass;
  View view;
  double work = 0;
  std::vector<MeshDraw> draws;
  std::function<std::vector<gpu::Variant>(gpu::CommandList&)> variants;
};

// It is split between draws, instances or triangles, or into bands, and every pixel is drawn in the same order.
// Instances outside a tile are left out.
void add_mesh_pass(const PassContext& context, MeshPass mesh_pass);

}  // namespace offstage::passes
