// A frame with its scene on the GPU and its passes planned: all that can be done before its turn to record.
#pragma once

#include <memory>

#include "renderer/frame/output_reader.h"
#include "renderer/frame/request.h"
#include "renderer/frame/tiles.h"
#include "renderer/paths/sky_table.h"
#include "renderer/rays/ray_scene.h"

namespace offstage::frame {

// A texture of the caller's that takes the colour, once `free` has passed. Nothing is then read back.
struct WindowTarget {
  gpu::Texture& texture;
  gpu::SyncPoint free;
};

// Main memory that a frame's outputs take on their way to being files.
uint64_t bytes_of_outputs(const Outputs& wanted, const scene::Camera& camera, bool tiled);

class PreparedFrame {
 public:
  // The request must outlive it.
  PreparedFrame(gpu::Device& device, residency::Cache& cache, const residency::User& user, const gpu::View& brdf_table,
                const passes::Pace& pace, const Request& request, const WindowTarget* window);
  PreparedFrame(const PreparedFrame&) = delete;
  PreparedFrame& operator=(const PreparedFrame&) = delete;

  // Main memory that drawing it takes, and that its outputs take.
  uint64_t bytes_to_draw(const gpu::AdapterInfo& adapter) const;
  uint64_t bytes_of_outputs() const;

  // Before each part, with the mirrors of its slot. It gives the bytes that were sent.
  uint64_t move_into(gpu::Mirror& scene, gpu::Mirror& rays) {
    return resident_.move_into(scene) + (rays_ ? rays_->move_into(rays) : 0);
  }

  // As Graph::run().
  gpu::SyncPoint run(OutputReader& reader, gpu::FrameContext& context, gpu::ResourcePool& pool, std::size_t part,
                     gpu::MissingPipelines& missing);

  // The same two for a frame that goes with others. Its tables are appended to theirs, and then found in their mirror.
  void append_tables(std::vector<std::byte>& tables);
  uint64_t readback_bytes() const { return readback_bytes_; }
  gpu::Graph::Member join(const gpu::Buffer& mirror, OutputReader& reader,
                          const std::shared_ptr<const gpu::Buffer>& readback, uint64_t offset);

  double seconds() const { return graph_.seconds(); }  // Roughly.
  uint64_t target_bytes() const { return graph_.bytes(plan_); }
  uint64_t mirrored_bytes() const { return resident_.mirrored_bytes() + (rays_ ? rays_->mirrored_bytes() : 0); }
  const Request& request() const { return request_; }
  plan::Plan& plan() { return plan_; }
  plan::Report report() const { return graph_.describe(plan_); }
  uint32_t culled() const { return draws_.culled(); }

 private:
  const Request& request_;
  const Outputs wanted_;
  const scene::Look look_;
  const passes::View view_;
  const passes::DrawList draws_;
  const rays::Needs needs_;
  passes::ResidentScene resident_;
  const std::unique_ptr<rays::RayScene> rays_;
  const std::shared_ptr<const residency::ResidentImage> atlas_;
  const std::shared_ptr<const residency::ResidentImage> sky_;
  const std::shared_ptr<const paths::SkyTable> sky_table_;
  const std::shared_ptr<const residency::ResidentTexture> background_;
  gpu::Graph graph_;
  const Tiles tiles_;
  plan::Plan plan_;
  OutputReader* reader_ = nullptr;  // While it runs.
  uint64_t readback_bytes_ = 0;
  std::array<uint64_t, 2> table_starts_{};  // Of the scene and of the rays.
};

}  // namespace offstage::frame
