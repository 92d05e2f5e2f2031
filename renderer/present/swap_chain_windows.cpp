// DXGI flip-model swap chains, for a window, for composition and for a CoreWindow.
#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_WIN32
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

#include "common/error.h"
#include "common/handle_windows.h"
#include "renderer/gpu/device/device.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/present/downlevel_windows.h"
#include "renderer/present/targets_windows.h"
#include "renderer/present/window.h"
#include "renderer/present/window_thread.h"

namespace offstage::present {
namespace {

using gpu::check_result;

// A hidden window may never release a frame, and its presenter must still hear input.
constexpr DWORD kFrameWaitMilliseconds = 1000;

bool supports_tearing(IDXGIFactory1& factory) {
  ComPtr<IDXGIFactory5> features;
  BOOL allowed = FALSE;
  return SUCCEEDED(factory.QueryInterface(IID_PPV_ARGS(&features))) &&
         SUCCEEDED(features->CheckFeatureSupport(DXGI_FEATURE_PRESENT_ALLOW_TEARING, &allowed, sizeof allowed)) &&
         allowed != FALSE;
}

bool in_service_session() {
  DWORD session = 0;
  return ProcessIdToSessionId(GetCurrentProcessId(), &session) && session == 0;
}

class DxgiChain : public SwapChain {
 public:
  using Create = std::function<HRESULT(IDXGIFactory2&, const DXGI_SWAP_CHAIN_DESC1&, IDXGISwapChain1**)>;

  DxgiChain(IDXGIFactory1& factory, const SwapChainDesc& desc, const char* operation, const Create& create)
      : buffers_(desc.buffers), tearing_(desc.tearing && supports_tearing(factory)) {
    const DXGI_SWAP_CHAIN_DESC1 dxgi{.Width = desc.size.width,
                                     .Height = desc.size.height,
                                     .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                     .SampleDesc = {.Count = 1},
                                     .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                     .BufferCount = desc.buffers,
                                     .Scaling = DXGI_SCALING_STRETCH,
                                     .SwapEffect = desc.effect == SwapEffect::kFlipDiscard
                                                       ? DXGI_SWAP_EFFECT_FLIP_DISCARD
                                                       : DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL,
                                     .AlphaMode = DXGI_ALPHA_MODE_IGNORE,
                                     .Flags = flags()};
    ComPtr<IDXGIFactory2> creator;
    check_result(factory.QueryInterface(IID_PPV_ARGS(&creator)), "asking for IDXGIFactory2");
    ComPtr<IDXGISwapChain1> chain;
    const HRESULT result = create(*creator.Get(), dxgi, &chain);
    if (result == DXGI_ERROR_NOT_CURRENTLY_AVAILABLE || (FAILED(result) && in_service_session())) {
      throw Error(Reason::kNoDisplay,
                  "no swap chain can be made here: a Windows service (session 0) has no desktop; "
                  "start the server in a signed-in user's session to preview");
    }
    check_result(result, operation);
    check_result(chain.As(&chain_), "asking for IDXGISwapChain3");
    check_result(chain_->SetMaximumFrameLatency(desc.frame_latency), "SetMaximumFrameLatency");
    frame_ready_.reset(chain_->GetFrameLatencyWaitableObject());
  }

  bool allows_tearing() const override { return tearing_; }
  uint32_t buffer_count() const override { return buffers_; }
  uint32_t current_index() override { return chain_->GetCurrentBackBufferIndex(); }

  ComPtr<ID3D12Resource> buffer(uint32_t index) override {
    ComPtr<ID3D12Resource> resource;
    check_result(chain_->GetBuffer(index, IID_PPV_ARGS(&resource)), "IDXGISwapChain::GetBuffer");
    return resource;
  }

  // The object counts presents, so a turn that was taken and not used is kept for the next frame.
  void wait_for_frame() override {
    if (!has_turn_) has_turn_ = WaitForSingleObject(frame_ready_.get(), kFrameWaitMilliseconds) == WAIT_OBJECT_0;
  }

  bool present(uint32_t sync_interval, bool tear) override {
    if (needs_resize()) return false;
    const HRESULT result = chain_->Present(sync_interval, tear ? DXGI_PRESENT_ALLOW_TEARING : 0);
    if (result == DXGI_ERROR_INVALID_CALL && needs_resize()) return false;
    check_result(result, "IDXGISwapChain::Present");
    has_turn_ = false;
    return true;
  }

  void resize_buffers(Size size) override {
    check_result(chain_->ResizeBuffers(0, size.width, size.height, DXGI_FORMAT_UNKNOWN, flags()), "ResizeBuffers");
  }

  IDXGISwapChain3& native() const { return *chain_.Get(); }

 private:
  virtual bool needs_resize() { return false; }

  UINT flags() const {
    return DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT | (tearing_ ? DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING : 0);
  }

  uint32_t buffers_;
  bool tearing_;
  bool has_turn_ = false;
  ComPtr<IDXGISwapChain3> chain_;
  Handle frame_ready_;
};

// Only a chain on a window can resize its target or take the screen.
class WindowChain : public DxgiChain {
 public:
  WindowChain(const ChainSource& source, Window& window, HWND handle, const SwapChainDesc& desc)
      : DxgiChain(*source.factory.Get(), desc, "CreateSwapChainForHwnd",
                  [&](IDXGIFactory2& factory, const DXGI_SWAP_CHAIN_DESC1& dxgi, IDXGISwapChain1** chain) {
                    return factory.CreateSwapChainForHwnd(source.queue.Get(), handle, &dxgi, nullptr, nullptr, chain);
                  }),
        window_(window),
        handle_(handle) {
    // DXGI's own Alt+Enter would switch on the window's thread, and would make a tearing Present fail.
    check_result(source.factory->MakeWindowAssociation(handle, DXGI_MWA_NO_ALT_ENTER), "MakeWindowAssociation");
  }

  // Releasing a chain that has the screen is fatal.
  ~WindowChain() override {
    if (has_screen()) native().SetFullscreenState(FALSE, nullptr);
  }
  WindowChain(const WindowChain&) = delete;
  WindowChain& operator=(const WindowChain&) = delete;

  void resize_buffers(Size size) override {
    buffers_have_screen_ = has_screen();
    DxgiChain::resize_buffers(size);
  }

  void resize_target(Size size) override {
    if (fullscreen()) return;  // It would change the display's mode.
    const DXGI_MODE_DESC mode{.Width = size.width, .Height = size.height};
    check_result(native().ResizeTarget(&mode), "ResizeTarget");
  }

  void set_fullscreen(bool wanted) override {
    if (wanted == fullscreen()) return;
    if (has_screen()) {
      on_window_thread([&] { give_screen_back(); });
    } else if (!wanted || allows_tearing() || !take_screen()) {
      window_.set_fullscreen(wanted);
    }
  }

  bool fullscreen() override { return window_.fullscreen() || has_screen(); }

 private:
  bool needs_resize() override { return has_screen() != buffers_have_screen_; }

  bool has_screen() const {
    BOOL state = FALSE;
    return SUCCEEDED(native().GetFullscreenState(&state, nullptr)) && state != FALSE;
  }

  // From any other thread, DXGI may still be moving the window after the call has returned.
  static void on_window_thread(const std::function<void()>& task) { WindowThread::acquire()->post(task).get(); }

  // Remote desktops, windows without the focus and adapters without an output, such as WARP, are refused.
  bool take_screen() {
    on_window_thread([&] {
      GetWindowRect(handle_, &windowed_);
      native().SetFullscreenState(TRUE, nullptr);
    });
    return has_screen();
  }

  void give_screen_back() {
    check_result(native().SetFullscreenState(FALSE, nullptr), "SetFullscreenState");
    // Wine goes back to where the window was when the chain was made.
    SetWindowPos(handle_, nullptr, windowed_.left, windowed_.top, windowed_.right - windowed_.left,
                 windowed_.bottom - windowed_.top, SWP_NOZORDER | SWP_NOACTIVATE);
  }

  Window& window_;
  HWND handle_;
  RECT windowed_{};
  bool buffers_have_screen_ = false;
};

}  // namespace

ChainSource ChainSource::of(gpu::Device& device) {
  return {.factory = gpu::open_dxgi(), .queue = device.present_queue().native()};
}

std::unique_ptr<SwapChain> create_swap_chain(gpu::Device& device, Window& window, const SwapChainDesc& desc) {
  return create_window_chain(device, ChainSource::of(device), window, desc);
}

std::unique_ptr<SwapChain> create_window_chain(gpu::Device& device, const ChainSource& source, Window& window,
                                               const SwapChainDesc& desc) {
  HWND handle = glfwGetWin32Window(window.glfw());
  ComPtr<CommandQueueDownlevel> downlevel;
  if (SUCCEEDED(source.queue->QueryInterface(kCommandQueueDownlevelId, &downlevel))) {
    return create_downlevel_chain(device, downlevel, window, handle, desc);
  }
  return std::make_unique<WindowChain>(source, window, handle, desc);
}

std::unique_ptr<SwapChain> create_composition_chain(const ChainSource& source, const SwapChainDesc& desc,
                                                    const std::function<void(IDXGISwapChain1&)>& attach) {
  SwapChainDesc sequential = desc;
  sequential.effect = SwapEffect::kFlipSequential;
  auto made = std::make_unique<DxgiChain>(
      *source.factory.Get(), sequential, "CreateSwapChainForComposition",
      [&](IDXGIFactory2& factory, const DXGI_SWAP_CHAIN_DESC1& dxgi, IDXGISwapChain1** chain) {
        return factory.CreateSwapChainForComposition(source.queue.Get(), &dxgi, nullptr, chain);
      });
  attach(made->native());
  return made;
}

std::unique_ptr<SwapChain> create_core_window_chain(const ChainSource& source, IUnknown& core_window,
                                                    const SwapChainDesc& desc) {
  return std::make_unique<DxgiChain>(
      *source.factory.Get(), desc, "CreateSwapChainForCoreWindow",
      [&](IDXGIFactory2& factory, const DXGI_SWAP_CHAIN_DESC1& dxgi, IDXGISwapChain1** chain) {
        return factory.CreateSwapChainForCoreWindow(source.queue.Get(), &core_window, &dxgi, nullptr, chain);
      });
}

}  // namespace offstage::present
