// The surface function, called from the compute queue with a triangle, barycentrics and a footprint.
#include <random>

#include "renderer/draw/triangle_source.h"
#include "tests/gpu/fixture.h"
#include "tests/materials/surface.hlsl.h"
#include "tests/support/expect.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

constexpr uint32_t kSide = 16;

class Surfaces : public GpuTest {
 protected:
  // `fields` is HLSL for four numbers of the Surface `s`. They are of the object whose id is 1.
  std::vector<glm::vec4> computed(const frame::Request& request, const std::string& fields) {
    residency::Cache cache(device, {});
    const passes::View view = passes::make_view(request.camera, request.lighting, request.look);
    const passes::DrawList draws(*request.scene, request.camera, view);
    passes::ResidentScene resident(device, cache, {}, *request.scene, draws, {});
    gpu::Mirror mirror(device);
    resident.move_into(mirror);
    const auto instance = [&](const passes::Batch& batch) { return draws.instances()[batch.first_instance]; };
    const passes::Batch& batch =
        *std::ranges::find_if(draws.all(), [&](const passes::Batch& each) { return instance(each).id == 1; });
    const gpu::Texture result(
        device, "surface",
        {.width = kSide, .height = kSide, .format = DXGI_FORMAT_R32G32B32A32_FLOAT, .usage = gpu::Usage::kStorage},
        D3D12_RESOURCE_STATE_UNORDERED_ACCESS);

    gpu::CommandList compute(device, device.compute_queue());
    compute.begin();
    gpu::Variant variant{.shader = shaders::kSurface, .defines = "#define FIELDS " + fields + "\n"};
    variant.bindings.constants = {
        view.upload(compute),
        compute.constants(glm::uvec4(batch.first_instance, batch.primitive->indices.size() / 3, 0, 0))};
    variant.bindings.storage = {result.target()};
    passes::add_triangle_source(variant, resident, batch);
    variant.dispatch(compute, {.width = kSide, .height = kSide});
    compute.barrier(result, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_COPY_SOURCE);
    readback.record(compute, result);
    device.wait(compute.submit());

    const std::vector<float> values = readback.read<float>();
    std::vector<glm::vec4> pixels;
    for (std::size_t i = 0; i < values.size(); i += 4) {
      pixels.emplace_back(values[i], values[i + 1], values[i + 2], values[i + 3]);
    }
    return pixels;
  }
};

// Each mip level of noise is another picture, so this holds only if the footprint is right too.
TEST_F(Surfaces, ATextureIsReadAsAFragmentReadsIt) {
  std::mt19937 random(1);
  std::vector<glm::ivec4> noise(std::size_t{64} * 64);
  for (glm::ivec4& texel : noise) texel = {255 * (random() % 2), 255 * (random() % 2), 255 * (random() % 2), 255};
  scene::Model model = model_of(quad(2, 2), emitter({1, 0.5F, 1}));
  scene::TextureRef& map = add_texture(model, scene::Slot::kEmissive, image_of(64, noise));
  map.sampler = {};
  map.scale = {1.5F, 1.5F};
  const frame::Request plain =
      plain_request({object_of(model, rotated({0, 0, 1}, 25) * scaled({-1, 1, 1}))}, ortho_camera(kSide, kSide));
  frame::Request request = plain;
  request.outputs.linear_color = true;

  const frame::Result drawn = render(request);
  const std::vector<glm::vec4> pixels = computed(request, "s.emissive, s.alpha");
  float spread = 0;
  for (uint32_t i = 0; i < pixels.size(); ++i) {
    ASSERT_TRUE(within4(pixels[i], linear_at(drawn, i % kSide, i / kSide), 0.02)) << i;
    spread = std::max(spread, std::abs(pixels[i].r - pixels[0].r));
  }
  EXPECT_GT(spread, 0.15);
}

TEST_F(Surfaces, FactorsComeFromTheMaterialsOwnRecordAndNormalsFromItsMap) {
  scene::Material paint = dielectric({0.2F, 0.4F, 0.8F}, 0.5F);
  paint.metallic = 0.25F;
  scene::Model model = model_of(quad(2, 2), paint);
  add_texture(model, scene::Slot::kNormal, image_of(1, {{204, 128, 230, 255}}));
  std::vector objects{object_of(quad(), metal({1, 0, 0}, 0.9F)), object_of(model, rotated({0, 0, 1}, 90)),
                      object_of(quad(), metal({0, 1, 0}, 0.1F))};
  objects[1].id = 1;
  const frame::Request request = plain_request(objects, ortho_camera(kSide, kSide));
  EXPECT_TRUE(within4(computed(request, "s.diffuse, s.roughness").at(37), {0.15, 0.3, 0.6, 0.5}, 1e-3));
  EXPECT_TRUE(within4(computed(request, "s.normal, s.metallic").at(37), {0, 0.6, 0.8, 0.25}, 0.01));
}

TEST_F(Surfaces, ATriangleWithOnlyColoursHasThemAndItsOwnNormal) {
  scene::Primitive triangle = primitive_of({{-2, -2, 0}, {2, -2, 0}, {0, 2, 0}});
  triangle.colors.assign(3, {0.5, 0.25, 1, 1});
  const frame::Request request = plain_request({object_of(triangle, lambert(glm::vec3(0.5F)), rotated({0, 1, 0}, 30))},
                                               ortho_camera(kSide, kSide));
  EXPECT_TRUE(within4(computed(request, "s.diffuse, s.alpha").at(37), {0.25, 0.125, 0.5, 1}, 1e-3));
  EXPECT_TRUE(within4(computed(request, "s.normal, s.metallic").at(37), {0.5, 0, 0.866, 0}, 1e-3));
}

}  // namespace
}  // namespace offstage::test
