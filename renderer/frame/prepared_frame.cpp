#include "renderer/frame/prepared_frame.h"

#include "renderer/frame/compose.h"
#include "renderer/frame/covered_area.h"
#include "renderer/post/tone_map.h"

namespace offstage::frame {
namespace {

bool is_shaded(const Outputs& wanted) { return wanted.color || wanted.linear_color; }

// The most that raster passes read of a batch.
materials::Detail detail_for(const passes::Batch& batch, const Outputs& wanted, const rays::Needs& needs) {
  const bool traced = batch.layered() || (batch.triangles() && needs.paths);
  return is_shaded(wanted) && !traced ? materials::Detail::kShaded : passes::geometry_detail(wanted);
}

auto acquire(residency::Cache& cache, const residency::User& user, const Lighting& lighting,
             scene::HalfImage scene::Environment::* part) {
  return cache.acquire(std::shared_ptr<const scene::HalfImage>(lighting.environment, &(*lighting.environment.*part)),
                       user);
}

passes::View confined(passes::View view, const Request& request, const scene::Look& look,
                      const passes::DrawList& draws) {
  view.confine(covered_area(*request.scene, request.camera, request.lighting, look, view, draws));
  return view;
}

}  // namespace

uint64_t bytes_of_outputs(const Outputs& wanted, const scene::Camera& camera, bool tiled) {
  const uint64_t copies = tiled ? 3 : 4;  // The values, an encoder's own, the file, and a whole readback buffer.
  uint64_t a_pixel = 0;
  for (const outputs::Row& row : outputs::kRows) a_pixel += wanted.*row.wanted ? row.pixel_bytes() : 0;
  return copies * a_pixel * camera.width * camera.height;
}

PreparedFrame::PreparedFrame(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                             const gpu::View& brdf_table, const passes::Pace& pace, const Request& request,
                             const WindowTarget* window)
    : request_(request),
      wanted_(window != nullptr ? Outputs{} : request.outputs),
      look_(effective_look(*request.scene, request.lighting, request.look)),
      view_(passes::make_view(request.camera, request.lighting, look_)),
      draws_(*request.scene, request.camera, view_),
      needs_(is_shaded(wanted_) ? rays::needs_of(*request.scene, request.lighting, look_, draws_) : rays::Needs()),
      resident_(device, cache, user, *request.scene, draws_,
                passes::texture_levels(*request.scene, request.camera, view_, draws_,
                                       [&](const passes::Batch& batch) { return detail_for(batch, wanted_, needs_); })),
      rays_(needs_.any() ? std::make_unique<rays::RayScene>(device, cache, user, *request.scene, request.camera, view_,
                                                            draws_, needs_)
                         : nullptr),
      atlas_(acquire(cache, user, request.lighting, &scene::Environment::atlas)),
      sky_(request.lighting.skybox || needs_.paths ? acquire(cache, user, request.lighting, &scene::Environment::sky)
                                                   : atlas_),
      sky_table_(needs_.paths ? paths::acquire_sky_table(device, cache, user, request.lighting.environment) : nullptr),
      background_(look_.background_image && wanted_.color
                      ? cache.acquire(look_.background_image, {}, post::background_level(request.camera, look_), user)
                      : nullptr),
      tiles_({.graph = graph_,
              .scene = *request.scene,
              .camera = request.camera,
              .lighting = request.lighting,
              .look = look_,
              .view = window != nullptr ? view_ : confined(view_, request, look_, draws_),
              .draws = draws_,
              .resident = resident_,
              .rays = rays_.get(),
              .environment = atlas_->view(),
              .sky = sky_->view(),
              .sky_table = sky_table_ ? sky_table_->view : gpu::View(),
              .background =
                  background_ ? background_->view(device, post::background_level(request.camera, look_)) : gpu::View(),
              .brdf_table = brdf_table,
              .pace = pace,
              .device = device.info()},
             window == nullptr) {
  const auto read_back = [&](const passes::PassContext& tile, const std::vector<passes::Product>& products,
                             plan::Queue queue) {
    plan::Pass pass{.name = "readback", .queue = queue};
    for (const passes::Product& product : products) {
      pass.reads_back.push_back(product.texture);
      readback_bytes_ += OutputReader::room_for(graph_.desc(product.texture));
    }
    graph_.add(std::move(pass), [this, &tile, products](gpu::CommandList& list) {
      for (const passes::Product& product : products) reader_->record(list, graph_, product, tile.view.crop.tile);
    });
  };
  compose(tiles_, wanted_,
          window != nullptr ? std::optional(graph_.adopt("picture", window->texture, window->free)) : std::nullopt,
          read_back);
  plan_ = graph_.plan(pace.part_seconds);
}

uint64_t PreparedFrame::bytes_to_draw(const gpu::AdapterInfo& adapter) const {
  return (adapter.software ? target_bytes() + mirrored_bytes() : 0) + mirrored_bytes();
}

void PreparedFrame::append_tables(std::vector<std::byte>& tables) {
  const auto append = [&](const gpu::Mirror::Content& content, uint64_t bytes) {
    constexpr uint64_t kAlignment = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT;
    const uint64_t start = tables.size();
    tables.insert(tables.end(), content.front.begin(), content.front.end());
    tables.resize(start + (((bytes / kAlignment) + 1) * kAlignment));
    for (const gpu::Mirror::Fixed& fixed : content.fixed) std::ranges::copy(fixed.bytes, &tables[start + fixed.offset]);
    return start;
  };
  table_starts_[0] = append(resident_.content(), resident_.mirrored_bytes());
  if (rays_) table_starts_[1] = append(rays_->content(), rays_->mirrored_bytes());
}

gpu::Graph::Member PreparedFrame::join(const gpu::Buffer& mirror, OutputReader& reader,
                                       const std::shared_ptr<const gpu::Buffer>& readback, uint64_t offset) {
  resident_.find_at(mirror, table_starts_[0]);
  if (rays_) rays_->find_at(mirror, table_starts_[1]);
  reader_ = &reader;
  reader.start_part(look_, readback, offset);
  return {graph_, plan_};
}

uint64_t PreparedFrame::bytes_of_outputs() const {
  return frame::bytes_of_outputs(wanted_, request_.camera, tiles_.split());
}

gpu::SyncPoint PreparedFrame::run(OutputReader& reader, gpu::FrameContext& context, gpu::ResourcePool& pool,
                                  std::size_t part, gpu::MissingPipelines& missing) {
  reader_ = &reader;
  reader.start_part(look_);
  return graph_.run(plan_, context, pool, part, &missing);
}

}  // namespace offstage::frame
