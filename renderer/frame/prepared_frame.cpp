#include "renderer/frame/prepared_frame.h"

#include "renderer/frame/compose.h"
#include "renderer/frame/covered_area.h"

namespace offstage::frame {
namespace {

materials::Detail detail_for(const Outputs& wanted) {
  return wanted.color || wanted.linear_color ? materials::Detail::kShaded : passes::geometry_detail(wanted);
}

auto acquire(residency::Cache& cache, const residency::User& user, const Lighting& lighting,
             scene::HalfImage scene::Environment::* part) {
  return cache.acquire(std::shared_ptr<const scene::HalfImage>(lighting.environment, &(*lighting.environment.*part)),
                       user);
}

}  // namespace

PreparedFrame::PreparedFrame(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                             const gpu::View& brdf_table, const Request& request, const WindowTarget* window)
    : request_(request),
      wanted_(window != nullptr ? Outputs{} : request.outputs),
      look_(effective_look(*request.scene, request.lighting, request.look)),
      view_(passes::make_view(request.camera, request.lighting, look_)),
      draws_(*request.scene, request.camera, view_),
      resident_(device, cache, user, *request.scene, draws_,
                passes::texture_levels(*request.scene, request.camera, view_, draws_, detail_for(wanted_))),
      atlas_(acquire(cache, user, request.lighting, &scene::Environment::atlas)),
      sky_(request.lighting.skybox ? acquire(cache, user, request.lighting, &scene::Environment::sky) : atlas_),
      context_{.graph = graph_,
               .scene = *request.scene,
               .camera = request.camera,
               .lighting = request.lighting,
               .look = look_,
               .view = view_,
               .draws = draws_,
               .resident = resident_,
               .environment = atlas_->view(),
               .sky = sky_->view(),
               .brdf_table = brdf_table,
               .warnings = warnings_} {
  if (window == nullptr)
    view_.confine(covered_area(*request.scene, request.camera, request.lighting, look_, view_, draws_));
  const gpu::TextureId picture = window != nullptr
                                     ? graph_.adopt("picture", window->texture, window->free)
                                     : context_.create("picture", DXGI_FORMAT_R8G8B8A8_UNORM, gpu::Usage::kStorage);
  compose(context_, wanted_, picture, [&](const std::vector<passes::Product>& products, plan::Queue queue) {
    if (window != nullptr) return;
    plan::Pass pass{.name = "readback", .queue = queue};
    for (const passes::Product& product : products) pass.reads_back.push_back(product.texture);
    graph_.add(std::move(pass), [this, products](gpu::CommandList& list) {
      for (const passes::Product& product : products) reader_->record(list, graph_, product);
    });
  });
  plan_ = graph_.plan();
}

uint64_t PreparedFrame::bytes_to_draw(const gpu::AdapterInfo& adapter) const {
  return (adapter.software ? graph_.bytes(plan_) : 0) + draws_.instances().size_bytes();
}

uint64_t PreparedFrame::bytes_of_outputs() const {
  constexpr uint64_t kCopies = 4;  // The readback buffer, the values, an encoder's own and the file.
  uint64_t a_pixel = 0;
  for (const outputs::Row& row : outputs::kRows) a_pixel += wanted_.*row.wanted ? row.pixel_bytes() : 0;
  return kCopies * a_pixel * request_.camera.width * request_.camera.height;
}

gpu::SyncPoint PreparedFrame::run(OutputReader& reader, gpu::FrameContext& context, gpu::ResourcePool& pool,
                                  gpu::MissingPipelines& missing) {
  reader_ = &reader;
  reader.start_frame(look_);
  resident_.start_recording();
  return graph_.run(plan_, context, pool, &missing);
}

}  // namespace offstage::frame
