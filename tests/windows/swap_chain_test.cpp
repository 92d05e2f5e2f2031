// The presenter on each kind of Windows swap chain. SystemChain uses the system's own DXGI; the other suites use
// doubles.
#include <gmock/gmock.h>

#include <thread>

#include "renderer/gpu/device/device.h"
#include "renderer/present/downlevel_windows.h"
#include "renderer/present/presenter.h"
#include "tests/support/expect.h"
#include "tests/support/rendering.h"
#include "tests/windows/dxgi_doubles.h"
#include "tests/windows/screen.h"

namespace offstage::test {
namespace {

using present::Presenter;
using present::PresentOptions;
using present::Size;
using present::SwapChainDesc;
using present::SwapEffect;

// No two steps are alike, and a flip or a swap of channels changes each.
frame::Request picture(Size size, int step) {
  frame::Request request = plain_request(
      {object_of(shape(scene::ShapeKind::kSphere), lambert({0.8, 0.3, 0.1}), translated({0.1 * step - 0.5, 0.3, 0})),
       object_of(quad(0.6F, 0.3F), unlit({0, 0.2, 1, 1}), translated({0.4, -0.6, 0}))},
      ortho_camera(size.width, size.height, 2));
  request.look.background = glm::vec3(0.1F, 0.3F, 0.2F);
  return request;
}

class Presenting : public testing::Test {
 protected:
  void open(const present::SwapChainFactory& create, const PresentOptions& options = {}) {
    presenter = std::make_unique<Presenter>(renderer().device(), create, window.size(), options);
    // Nothing may cover it; and until a window has been moved, Wine is a few pixels wrong about where it is.
    SetWindowPos(handle_of(window), HWND_TOPMOST, 100, 100, 0, 0, SWP_NOSIZE);
  }

  // Presents the next frames of an animation, and gives the request of the last.
  frame::Request play(int frames = 1) {
    frame::Request request;
    for (; frames > 0; --frames) {
      const Size size = window.size();
      request = picture(size, step++);
      presenter->draw(
          size, [&](gpu::Texture& target, gpu::SyncPoint free) { return renderer().draw(request, target, free); });
      presenter->present(size);
    }
    return request;
  }

  testing::AssertionResult plays(int frames = 1) { return shows(window, render(play(frames))); }

  bool becomes(Size size) {
    for (int tries = 0; tries < 400 && window.size() != size; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return window.size() == size;
  }

  static Size screen_size() {
    return {static_cast<uint32_t>(GetSystemMetrics(SM_CXSCREEN)), static_cast<uint32_t>(GetSystemMetrics(SM_CYSCREEN))};
  }

  present::ChainSource source() {
    dxgi.window = handle_of(window);
    return {.factory = make_factory(dxgi), .queue = renderer().device().present_queue().native()};
  }

  void open_strict(const PresentOptions& options = {}) {
    open([&](gpu::Device& device,
             const SwapChainDesc& desc) { return present::create_window_chain(device, source(), window, desc); },
         options);
  }

  void open_system(const PresentOptions& options = {}) {
    open([&](gpu::Device& device,
             const SwapChainDesc& desc) { return present::create_swap_chain(device, window, desc); },
         options);
  }

  static constexpr Size kSize{200, 120};
  static constexpr Size kLarger{233, 151};
  present::Window window{"Offstage test", kSize};
  Dxgi dxgi;
  std::unique_ptr<Presenter> presenter;
  int step = 0;
};

using SystemChain = Presenting;

TEST_F(SystemChain, TheScreenshotIsTheOffscreenRenderWithEachEffectAndCount) {
  for (const PresentOptions& options : {PresentOptions{.buffers = 2, .effect = SwapEffect::kFlipDiscard},
                                        PresentOptions{.buffers = 3, .effect = SwapEffect::kFlipSequential},
                                        PresentOptions{.buffers = 4, .frames_in_flight = 1, .tearing = true}}) {
    SCOPED_TRACE(options.buffers);
    presenter.reset();  // A window has one flip chain at a time.
    open_system(options);
    step = 0;
    EXPECT_TRUE(plays(static_cast<int>(options.buffers) + 1));
    EXPECT_LE(presenter->peak_frames_in_flight(), options.frames_in_flight.value_or(options.buffers - 1));
    EXPECT_GT(largest_difference(screenshot(window), render(picture(kSize, step))), 100) << "the next frame differs";
  }
}

TEST_F(SystemChain, FollowsAResizedWindow) {
  open_system();
  play(2);
  presenter->resize_target(kLarger);
  ASSERT_TRUE(becomes(kLarger));
  EXPECT_TRUE(plays(2));
}

TEST_F(SystemChain, TakesTheScreenAndGivesItBack) {
  open_system();
  play();
  presenter->set_fullscreen(true);
  EXPECT_TRUE(presenter->fullscreen());
  ASSERT_TRUE(becomes(screen_size()));
  EXPECT_TRUE(plays());
  presenter->set_fullscreen(false);
  ASSERT_TRUE(becomes(kSize));
  EXPECT_TRUE(plays());
}

using StrictChain = Presenting;

TEST_F(StrictChain, IsMadeAsAskedAndWaitsOnceAFrame) {
  open_strict({.buffers = 4, .effect = SwapEffect::kFlipSequential, .frames_in_flight = 2});
  EXPECT_TRUE(plays(5));
  EXPECT_EQ(dxgi.desc.BufferCount, 4U);
  EXPECT_EQ(dxgi.desc.SwapEffect, DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL);
  EXPECT_EQ(dxgi.latency, 2U);
  EXPECT_EQ(dxgi.presents, 5);
  EXPECT_EQ(dxgi.tearing_presents, 0);
  EXPECT_FALSE(dxgi.alt_enter);
  presenter.reset();
  EXPECT_EQ(dxgi.chains_alive, 0);
}

TEST_F(StrictChain, ResizesItsBuffersAfterEachFullscreenChangeEvenOneThatItDidNotAskFor) {
  open_strict();
  EXPECT_EQ(dxgi.desc.SwapEffect, DXGI_SWAP_EFFECT_FLIP_DISCARD);
  play();
  presenter->set_fullscreen(true);
  EXPECT_TRUE(dxgi.fullscreen);
  play();
  EXPECT_EQ(dxgi.resizes, 1);
  dxgi.fullscreen = false;
  EXPECT_TRUE(plays());
  EXPECT_EQ(dxgi.resizes, 2);
  EXPECT_EQ(dxgi.presents, 3);
}

TEST_F(StrictChain, LeavesFullscreenBeforeItIsReleased) {
  auto chain = present::create_window_chain(renderer().device(), source(), window, {.size = kSize});
  chain->set_fullscreen(true);
  EXPECT_TRUE(dxgi.fullscreen);
  chain.reset();
  EXPECT_FALSE(dxgi.fullscreen);
  EXPECT_EQ(dxgi.chains_alive, 0);
}

TEST_F(StrictChain, UsesABorderlessWindowWhereFullscreenIsRefused) {
  dxgi.refuses_fullscreen = true;
  open_strict();
  presenter->set_fullscreen(true);
  EXPECT_TRUE(presenter->fullscreen());
  EXPECT_TRUE(window.fullscreen());
}

TEST_F(StrictChain, TearsWithItsFlagsAndNeverTakesTheScreen) {
  open_strict({.tearing = true});
  play();
  presenter->resize_target(kLarger);
  ASSERT_TRUE(becomes(kLarger));
  EXPECT_TRUE(plays());
  EXPECT_EQ(dxgi.tearing_presents, 2);
  presenter->set_fullscreen(true);
  EXPECT_TRUE(window.fullscreen());
  EXPECT_FALSE(dxgi.fullscreen);
}

TEST_F(StrictChain, WaitsForVsyncAndSaysSoWhereTearingIsUnsupported) {
  dxgi.tearing = false;
  open_strict({.tearing = true});
  play();
  EXPECT_EQ(dxgi.tearing_presents, 0);
  EXPECT_THAT(presenter->notices(), testing::Contains(testing::HasSubstr("tearing is not supported")));
}

TEST_F(StrictChain, AWindowsServiceIsToldWhyItCannotPreview) {
  dxgi.service = true;
  EXPECT_TRUE(fails([&] { open_strict(); }, Reason::kNoDisplay, "Windows service"));
}

using OtherTargets = Presenting;

TEST_F(OtherTargets, Composition) {
  int attached = 0;
  open([&](gpu::Device& /*device*/, const SwapChainDesc& desc) {
    return present::create_composition_chain(source(), desc, [&](IDXGISwapChain1& /*chain*/) { ++attached; });
  });
  play(2);
  window.resize(kLarger);
  ASSERT_TRUE(becomes(kLarger));
  presenter->set_fullscreen(true);  // The host's business, so DXGI must not hear of it.
  EXPECT_TRUE(plays(2));
  EXPECT_EQ(attached, 1);
  EXPECT_EQ(dxgi.resizes, 1);
}

TEST_F(OtherTargets, CoreWindow) {
  struct CoreWindow : ComObject<IUnknown> {
    bool offers(REFIID /*id*/) const override { return false; }
  };
  const ComPtr<IUnknown> core_window = new CoreWindow;
  open([&](gpu::Device& /*device*/, const SwapChainDesc& desc) {
    return present::create_core_window_chain(source(), *core_window.Get(), desc);
  });
  EXPECT_TRUE(plays(4));
  EXPECT_EQ(dxgi.core_window, core_window.Get());
}

// Windows 7's queue. In place of the screen, it keeps what it was last given.
class DownlevelQueue : public ComObject<present::CommandQueueDownlevel> {
 public:
  bool offers(REFIID id) const override { return id == present::kCommandQueueDownlevelId; }

  HRESULT STDMETHODCALLTYPE Present(ID3D12GraphicsCommandList* list, ID3D12Resource* texture, HWND target,
                                    UINT flags) override {
    const D3D12_RESOURCE_DESC desc = returned(texture, &ID3D12Resource::GetDesc);
    EXPECT_EQ(desc.Dimension, D3D12_RESOURCE_DIMENSION_TEXTURE2D);
    EXPECT_EQ(desc.SampleDesc.Count, 1U);
    EXPECT_THAT(desc.Format, testing::AnyOf(DXGI_FORMAT_R16G16B16A16_FLOAT, DXGI_FORMAT_R10G10B10A2_UNORM,
                                            DXGI_FORMAT_R10G10B10_XR_BIAS_A2_UNORM, DXGI_FORMAT_B8G8R8X8_UNORM,
                                            DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
                                            DXGI_FORMAT_B8G8R8A8_UNORM, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB));
    D3D12_HEAP_PROPERTIES heap{};
    EXPECT_HRESULT_SUCCEEDED(texture->GetHeapProperties(&heap, nullptr)) << "it is not a reserved resource";
    EXPECT_EQ(flags, present::kDownlevelWaitForVblank);
    window = target;

    gpu::Device& device = renderer().device();
    D3D12_TEXTURE_COPY_LOCATION to{.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    UINT64 bytes = 0;
    device.native()->GetCopyableFootprints(&desc, 0, 1, 0, &to.PlacedFootprint, nullptr, nullptr, &bytes);
    const ComPtr<ID3D12Resource> copy = readback_buffer(*device.native(), bytes);
    to.pResource = copy.Get();
    const D3D12_TEXTURE_COPY_LOCATION from{.pResource = texture, .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
    transition(*list, texture, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_COPY_SOURCE);
    list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
    transition(*list, texture, D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_RESOURCE_STATE_PRESENT);
    if (const HRESULT closed = list->Close(); FAILED(closed)) return closed;  // It must have come open.
    ID3D12CommandList* submitted = list;
    device.present_queue().native()->ExecuteCommandLists(1, &submitted);
    device.wait(device.present_queue().signal());

    void* mapped = nullptr;
    const D3D12_RANGE whole{0, static_cast<SIZE_T>(bytes)};
    if (const HRESULT result = copy->Map(0, &whole, &mapped); FAILED(result)) return result;
    shown.clear();
    for (UINT y = 0; y < desc.Height; ++y) {
      const uint8_t* row = static_cast<const uint8_t*>(mapped) + y * to.PlacedFootprint.Footprint.RowPitch;
      shown.insert(shown.end(), row, row + 4 * desc.Width);
    }
    const D3D12_RANGE nothing_written{0, 0};
    copy->Unmap(0, &nothing_written);
    return S_OK;
  }

  HWND window = nullptr;
  std::vector<uint8_t> shown;

 private:
  static ComPtr<ID3D12Resource> readback_buffer(ID3D12Device& device, UINT64 bytes) {
    const D3D12_HEAP_PROPERTIES heap{.Type = D3D12_HEAP_TYPE_READBACK};
    const D3D12_RESOURCE_DESC desc{.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                   .Width = bytes,
                                   .Height = 1,
                                   .DepthOrArraySize = 1,
                                   .MipLevels = 1,
                                   .SampleDesc = {.Count = 1},
                                   .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    ComPtr<ID3D12Resource> buffer;
    EXPECT_HRESULT_SUCCEEDED(device.CreateCommittedResource(
        &heap, D3D12_HEAP_FLAG_NONE, &desc, D3D12_RESOURCE_STATE_COPY_DEST, nullptr, IID_PPV_ARGS(&buffer)));
    return buffer;
  }

  static void transition(ID3D12GraphicsCommandList& list, ID3D12Resource* texture, D3D12_RESOURCE_STATES from,
                         D3D12_RESOURCE_STATES to) {
    const D3D12_RESOURCE_BARRIER barrier{.Transition = {.pResource = texture, .StateBefore = from, .StateAfter = to}};
    list.ResourceBarrier(1, &barrier);
  }
};

TEST_F(OtherTargets, Windows7PresentsThroughItsQueue) {
  dxgi.windows_7 = true;
  const ComPtr<DownlevelQueue> queue = new DownlevelQueue;
  open([&](gpu::Device& device, const SwapChainDesc& desc) {
    return present::create_window_chain(device, {.factory = make_factory(dxgi), .queue = queue.Get()}, window, desc);
  });
  frame::Result expected = render(play(4));
  EXPECT_TRUE(queue->shown == expected.color);
  EXPECT_EQ(queue->window, handle_of(window));

  presenter->resize_target(kLarger);
  ASSERT_TRUE(becomes(kLarger));
  expected = render(play());
  EXPECT_TRUE(queue->shown == expected.color);
}

}  // namespace
}  // namespace offstage::test
