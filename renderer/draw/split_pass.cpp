#include "renderer/draw/split_pass.h"

#include <algorithm>
#include <cmath>
#include <memory>

namespace offstage::passes {
namespace {

// With MSAA, lavapipe's scissor lets through samples of the row above, unless that is in another of its bins. Where
// drawing those twice would show, bands are whole bins.
constexpr uint32_t kBinRows = 64;
constexpr double kOutlineMargin = 2;  // For the width of points and lines.
constexpr double kClearWork = 0.01;   // For each sample, with its resolve.

void add_bands(const PassContext& context, plan::Pass pass, const gpu::Rect& area, double work, uint32_t unit,
               const std::function<void(gpu::CommandList&, const gpu::Rect&)>& record) {
  for (const gpu::Rect& band : bands_of(area, seconds_for(context, area, work) / context.pace.part_seconds, unit)) {
    pass.seconds = seconds_for(context, band, work);
    context.graph.add(pass, [record, band](gpu::CommandList& list) { record(list, band); });
    pass = sequel(std::move(pass));
  }
}

// One pass's worth of draws.
struct Stretch {
  std::vector<std::pair<const MeshDraw*, DrawRange>> draws;
  std::optional<gpu::Rect> band;
  double seconds = 0;
};

class MeshSplitter {
 public:
  MeshSplitter(const PassContext& context, const MeshPass& pass, const gpu::Rect& area, double seconds_to_begin)
      : context_(context), pace_(context.pace), pass_(pass), area_(area), stretches_{{.seconds = seconds_to_begin}} {
    for (const MeshDraw& draw : pass.draws) add(draw);
  }

  std::vector<Stretch> stretches() && { return std::move(stretches_); }

 private:
  // Shadow rays start among the samples that are drawn.
  bool repeats_show(const DrawStyle& style) const {
    return style.blend != gpu::Blend::kNone ||
           (style.detail == materials::Detail::kShaded && pass_.view.constants.light_count > 0);
  }

  // Within the box around it. Nothing if it cannot show.
  std::optional<double> pixels_covered(uint32_t instance) const {
    const std::optional<Outline>& outline = context_.draws.outlines()[instance];
    const std::optional<gpu::Rect> reached = outline ? pixels_reached(*outline, pass_.view, area_) : std::nullopt;
    return reached ? std::optional(pixels_of(*reached)) : std::nullopt;
  }

  void add(const MeshDraw& draw) {
    const Batch& batch = *draw.batch;
    if (batch.splats()) return;  // They have passes of their own.
    const uint64_t indices = batch.primitive->indices.size();
    const double polygons = batch.triangles() ? 1 : 3 * batch.sides();  // They may be wide.
    const double geometry = static_cast<double>(indices) * polygons * pace_.index_seconds;
    for (uint32_t i = 0; i < batch.instances; ++i) {
      const std::optional<double> pixels = pixels_covered(batch.first_instance + i);
      if (!pixels) continue;
      const double fill = *pixels * pass_.work * pace_.pixel_seconds;
      const double parts = std::ceil((geometry + fill) / pace_.part_seconds);
      const DrawRange whole{.first_instance = i, .instances = 1, .indices = indices};
      if (parts <= 1) {
        append(draw, whole, geometry + fill);
      } else if (geometry > fill / parts / 4) {
        append_by_indices(draw, whole, geometry + fill, parts);
      } else {  // Each band repeats the geometry, which is cheap here.
        const double count = parts * pixels_of(area_) / std::max(*pixels, pixels_of(area_) / 2);
        const std::vector<gpu::Rect> bands = bands_of(area_, count, repeats_show(draw.style) ? kBinRows : kBandRows);
        for (const gpu::Rect& band : bands) {
          stretches_.push_back({{{&draw, whole}}, band, geometry + (fill * band.height / area_.height)});
        }
      }
    }
  }

  void append_by_indices(const MeshDraw& draw, DrawRange range, double seconds, double parts) {
    const uint64_t all = range.indices;
    constexpr uint64_t kWhole = 6;  // Triangles and lines.
    const auto each = kWhole * static_cast<uint64_t>(std::ceil(static_cast<double>(all) / parts / kWhole));
    for (; range.first_index < all; range.first_index += each) {
      range.indices = std::min(each, all - range.first_index);
      append(draw, range, seconds * static_cast<double>(range.indices) / static_cast<double>(all));
    }
  }

  void append(const MeshDraw& draw, const DrawRange& range, double seconds) {
    if (stretches_.back().band || stretches_.back().seconds + seconds > pace_.part_seconds) stretches_.emplace_back();
    Stretch& stretch = stretches_.back();
    stretch.seconds += seconds;
    const uint64_t all = draw.batch->primitive->indices.size();
    if (!stretch.draws.empty() && range.indices == all) {
      auto& [last_draw, last] = stretch.draws.back();
      // Instances that cannot show are drawn too, where that is cheaper than another draw.
      const uint32_t between = range.first_instance - last.first_instance - last.instances;
      const double waste = between * static_cast<double>(all) * pace_.index_seconds;
      if (last_draw == &draw && last.indices == all && waste <= pace_.draw_seconds) {
        last.instances += between + 1;
        stretch.seconds += waste;
        return;
      }
    }
    stretch.draws.emplace_back(&draw, range);
    stretch.seconds += pace_.draw_seconds;
  }

  const PassContext& context_;
  const Pace& pace_;
  const MeshPass& pass_;
  gpu::Rect area_;
  std::vector<Stretch> stretches_;
};

void draw_stretch(const PassContext& context, const MeshPass& pass, const Stretch& stretch, const gpu::Rect& area,
                  gpu::CommandList& list) {
  if (stretch.draws.empty()) return;
  const std::vector<gpu::Variant> variants = pass.variants(list);
  if (stretch.band) list.set_scissor(*stretch.band);
  MeshDrawer drawer(context.resident, list, pass.view);
  for (const auto& [draw, range] : stretch.draws)
    drawer.draw(variants[draw->variant], *draw->batch, draw->style, range);
  if (stretch.band) list.set_scissor(area);
}

}  // namespace

plan::Pass sequel(plan::Pass pass) {
  for (plan::Attachment& color : pass.colors) color.load = plan::Load::kKeep;
  if (pass.depth) pass.depth->load = plan::Load::kKeep;
  pass.continues = true;
  return pass;
}

std::vector<gpu::Rect> bands_of(const gpu::Rect& area, double count, uint32_t unit) {
  if (count <= 1) return {area};
  const uint32_t rows = unit * std::max(static_cast<uint32_t>(area.height / count / unit), 1U);
  const uint32_t end = area.y + area.height;
  std::vector<gpu::Rect> bands;
  for (uint32_t y = area.y; y < end; y += bands.back().height) {
    bands.push_back({area.x, y, area.width, std::min((y / rows + 1) * rows, end) - y});
  }
  return bands;
}

std::optional<gpu::Rect> pixels_reached(const Outline& outline, const View& view, const gpu::Rect& area) {
  const glm::dvec2 origin(view.constants.tile_origin);
  const double step = view.crop.step;
  const glm::dvec2 low = glm::max(glm::floor(outline.low / step - kOutlineMargin - origin), glm::dvec2(area.x, area.y));
  const glm::dvec2 high = glm::min(glm::ceil(outline.high / step + kOutlineMargin - origin),
                                   glm::dvec2(area.x + area.width, area.y + area.height));
  if (!(low.x < high.x && low.y < high.y)) return std::nullopt;
  const glm::uvec2 corner(low);
  const glm::uvec2 size(high - low);
  return gpu::Rect{corner.x, corner.y, size.x, size.y};
}

void add_screen_pass(const PassContext& context, const plan::Pass& pass, double work, const gpu::Graph::Record& draw) {
  const gpu::Rect area = context.graph.area(pass.colors.front().id);
  const bool multisampled = context.graph.desc(pass.colors.front().id).samples > 1;
  add_bands(context, pass, area, work, multisampled ? kBinRows : kBandRows,
            [draw, area](gpu::CommandList& list, const gpu::Rect& band) {
              list.set_scissor(band);
              draw(list);
              list.set_scissor(area);
            });
}

void add_compute_pass(const PassContext& context, const plan::Pass& pass, const View& view, double work,
                      const std::function<gpu::Variant(gpu::CommandList&)>& variant) {
  const gpu::Rect area = context.graph.area(pass.writes.front());
  add_bands(context, pass, area, work, kBandRows, [=](gpu::CommandList& list, const gpu::Rect& band) {
    View from_band = view;
    from_band.constants.first_row = band.y - area.y;
    gpu::Variant made = variant(list);
    made.bindings.constants[0] = from_band.upload(list);
    made.dispatch(list, band);
  });
}

void add_mesh_pass(const PassContext& context, MeshPass mesh_pass) {
  const auto shared = std::make_shared<const MeshPass>(std::move(mesh_pass));
  plan::Pass pass = shared->pass;
  const gpu::Rect area = context.graph.area(pass.colors.front().id);
  double seconds_to_begin = 0;
  for (const plan::Attachment& color : pass.colors) {
    if (color.load == plan::Load::kKeep) continue;
    seconds_to_begin +=
        pixels_of(area) * context.graph.desc(color.id).samples * kClearWork * context.pace.pixel_seconds;
  }
  for (Stretch& stretch : MeshSplitter(context, *shared, area, seconds_to_begin).stretches()) {
    pass.seconds = stretch.seconds;
    context.graph.add(pass, [&context, shared, area, stretch = std::move(stretch)](gpu::CommandList& list) {
      draw_stretch(context, *shared, stretch, area, list);
    });
    pass = sequel(std::move(pass));
  }
}

}  // namespace offstage::passes
