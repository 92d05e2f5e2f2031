#include "tests/windows/dxgi_doubles.h"

#include <gtest/gtest.h>

#include "common/handle_windows.h"

#define UNUSED_METHOD(Result, name, ...)                \
  Result STDMETHODCALLTYPE name(__VA_ARGS__) override { \
    ADD_FAILURE() << #name " is not expected";          \
    return static_cast<Result>(E_NOTIMPL);              \
  }

namespace offstage::test {
namespace {

template <typename... Interfaces>
bool is_one_of(REFIID id) {
  return ((id == __uuidof(Interfaces)) || ...);
}

HRESULT hand_out(const ComPtr<IUnknown>& object, REFIID id, void** out) { return object->QueryInterface(id, out); }

template <typename Interface>
class DxgiObject : public ComObject<Interface> {
  UNUSED_METHOD(HRESULT, SetPrivateData, REFGUID, UINT, const void*)
  UNUSED_METHOD(HRESULT, SetPrivateDataInterface, REFGUID, const IUnknown*)
  UNUSED_METHOD(HRESULT, GetPrivateData, REFGUID, UINT*, void*)
  UNUSED_METHOD(HRESULT, GetParent, REFIID, void**)
};

class Adapter : public DxgiObject<IDXGIAdapter1> {
 public:
  explicit Adapter(AdapterFacts facts) : facts_(std::move(facts)) {}

 private:
  bool offers(REFIID id) const override { return is_one_of<IDXGIAdapter, IDXGIAdapter1>(id); }

  HRESULT STDMETHODCALLTYPE GetDesc1(DXGI_ADAPTER_DESC1* desc) override {
    *desc = {.VendorId = facts_.vendor, .DeviceId = facts_.device, .Flags = facts_.flags};
    facts_.name.copy(desc->Description, std::size(desc->Description) - 1);
    return S_OK;
  }
  HRESULT STDMETHODCALLTYPE CheckInterfaceSupport(REFGUID /*id*/, LARGE_INTEGER* /*version*/) override {
    return DXGI_ERROR_UNSUPPORTED;
  }
  HRESULT STDMETHODCALLTYPE EnumOutputs(UINT /*index*/, IDXGIOutput** /*output*/) override {
    return DXGI_ERROR_NOT_FOUND;
  }
  UNUSED_METHOD(HRESULT, GetDesc, DXGI_ADAPTER_DESC*)

  AdapterFacts facts_;
};

// Fullscreen, tearing and the waitable object are pretended here; the real chain has none of them.
class Chain : public DxgiObject<IDXGISwapChain3> {
 public:
  Chain(Dxgi& dxgi, const ComPtr<IDXGISwapChain3>& real, bool on_window)
      : dxgi_(dxgi), real_(real), on_window_(on_window) {
    ++dxgi_.chains_alive;
  }
  ~Chain() override {
    EXPECT_FALSE(dxgi_.fullscreen) << "a chain was released in fullscreen";
    --dxgi_.chains_alive;
  }

 private:
  bool offers(REFIID id) const override {
    return is_one_of<IDXGISwapChain, IDXGISwapChain1, IDXGISwapChain2, IDXGISwapChain3>(id);
  }
  bool has_flag(UINT flag) const { return (dxgi_.desc.Flags & flag) != 0; }

  HRESULT STDMETHODCALLTYPE Present(UINT interval, UINT flags) override {
    if (dxgi_.fullscreen != buffers_fullscreen_) return DXGI_ERROR_INVALID_CALL;
    EXPECT_LE(interval, 4U);
    if ((flags & DXGI_PRESENT_ALLOW_TEARING) != 0) {
      EXPECT_TRUE(has_flag(DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING));
      EXPECT_EQ(interval, 0U);
      EXPECT_FALSE(dxgi_.fullscreen);
      ++dxgi_.tearing_presents;
    }
    // The frame is done at once, so its turn comes back; exactly one must have been out.
    LONG turns = -1;
    ReleaseSemaphore(turns_.get(), 1, &turns);
    EXPECT_EQ(turns, static_cast<LONG>(dxgi_.latency) - 1) << "the waitable object is waited for once in each frame";
    ++dxgi_.presents;
    return real_->Present(interval, 0);
  }

  HRESULT STDMETHODCALLTYPE ResizeBuffers(UINT count, UINT width, UINT height, DXGI_FORMAT format,
                                          UINT flags) override {
    EXPECT_EQ(flags, dxgi_.desc.Flags) << "ResizeBuffers repeats the creation flags";
    EXPECT_TRUE(on_window_ || (width > 0 && height > 0));
    buffers_fullscreen_ = dxgi_.fullscreen;
    ++dxgi_.resizes;
    return real_->ResizeBuffers(count, width, height, format, 0);  // It refuses while a buffer is held.
  }

  HRESULT STDMETHODCALLTYPE SetFullscreenState(BOOL fullscreen, IDXGIOutput* /*output*/) override {
    EXPECT_TRUE(on_window_);
    if (fullscreen != FALSE && dxgi_.refuses_fullscreen) return DXGI_ERROR_NOT_CURRENTLY_AVAILABLE;
    dxgi_.fullscreen = fullscreen != FALSE;
    return S_OK;
  }
  HRESULT STDMETHODCALLTYPE GetFullscreenState(BOOL* fullscreen, IDXGIOutput** /*output*/) override {
    EXPECT_TRUE(on_window_);
    *fullscreen = dxgi_.fullscreen ? TRUE : FALSE;
    return S_OK;
  }
  HRESULT STDMETHODCALLTYPE ResizeTarget(const DXGI_MODE_DESC* mode) override {
    EXPECT_TRUE(on_window_);
    return real_->ResizeTarget(mode);
  }

  HRESULT STDMETHODCALLTYPE SetMaximumFrameLatency(UINT latency) override {
    if (!has_flag(DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT) || latency == 0) return DXGI_ERROR_INVALID_CALL;
    if (latency > dxgi_.latency) ReleaseSemaphore(turns_.get(), static_cast<LONG>(latency - dxgi_.latency), nullptr);
    dxgi_.latency = latency;
    return S_OK;
  }
  HANDLE STDMETHODCALLTYPE GetFrameLatencyWaitableObject() override {
    HANDLE copy = nullptr;
    if (has_flag(DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT)) {
      DuplicateHandle(GetCurrentProcess(), turns_.get(), GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    }
    return copy;
  }

  HRESULT STDMETHODCALLTYPE GetBuffer(UINT index, REFIID id, void** buffer) override {
    return real_->GetBuffer(index, id, buffer);
  }
  UINT STDMETHODCALLTYPE GetCurrentBackBufferIndex() override { return real_->GetCurrentBackBufferIndex(); }

  UNUSED_METHOD(HRESULT, GetDevice, REFIID, void**)
  UNUSED_METHOD(HRESULT, GetDesc, DXGI_SWAP_CHAIN_DESC*)
  UNUSED_METHOD(HRESULT, GetContainingOutput, IDXGIOutput**)
  UNUSED_METHOD(HRESULT, GetFrameStatistics, DXGI_FRAME_STATISTICS*)
  UNUSED_METHOD(HRESULT, GetLastPresentCount, UINT*)
  UNUSED_METHOD(HRESULT, GetDesc1, DXGI_SWAP_CHAIN_DESC1*)
  UNUSED_METHOD(HRESULT, GetFullscreenDesc, DXGI_SWAP_CHAIN_FULLSCREEN_DESC*)
  UNUSED_METHOD(HRESULT, GetHwnd, HWND*)
  UNUSED_METHOD(HRESULT, GetCoreWindow, REFIID, void**)
  UNUSED_METHOD(HRESULT, Present1, UINT, UINT, const DXGI_PRESENT_PARAMETERS*)
  UNUSED_METHOD(BOOL, IsTemporaryMonoSupported)
  UNUSED_METHOD(HRESULT, GetRestrictToOutput, IDXGIOutput**)
  UNUSED_METHOD(HRESULT, SetBackgroundColor, const DXGI_RGBA*)
  UNUSED_METHOD(HRESULT, GetBackgroundColor, DXGI_RGBA*)
  UNUSED_METHOD(HRESULT, SetRotation, DXGI_MODE_ROTATION)
  UNUSED_METHOD(HRESULT, GetRotation, DXGI_MODE_ROTATION*)
  UNUSED_METHOD(HRESULT, SetSourceSize, UINT, UINT)
  UNUSED_METHOD(HRESULT, GetSourceSize, UINT*, UINT*)
  UNUSED_METHOD(HRESULT, GetMaximumFrameLatency, UINT*)
  UNUSED_METHOD(HRESULT, SetMatrixTransform, const DXGI_MATRIX_3X2_F*)
  UNUSED_METHOD(HRESULT, GetMatrixTransform, DXGI_MATRIX_3X2_F*)
  UNUSED_METHOD(HRESULT, CheckColorSpaceSupport, DXGI_COLOR_SPACE_TYPE, UINT*)
  UNUSED_METHOD(HRESULT, SetColorSpace1, DXGI_COLOR_SPACE_TYPE)
  UNUSED_METHOD(HRESULT, ResizeBuffers1, UINT, UINT, UINT, DXGI_FORMAT, UINT, const UINT*, IUnknown* const*)

  Dxgi& dxgi_;
  ComPtr<IDXGISwapChain3> real_;
  bool on_window_;
  bool buffers_fullscreen_ = false;
  Handle turns_{CreateSemaphoreW(nullptr, 1, DXGI_MAX_SWAP_CHAIN_BUFFERS, nullptr)};
};

class Factory : public DxgiObject<IDXGIFactory6> {
 public:
  explicit Factory(Dxgi& dxgi) : dxgi_(dxgi) {}

 private:
  bool offers(REFIID id) const override {
    return is_one_of<IDXGIFactory, IDXGIFactory1>(id) ||
           (!dxgi_.windows_7 && is_one_of<IDXGIFactory2, IDXGIFactory4, IDXGIFactory5, IDXGIFactory6>(id));
  }

  HRESULT STDMETHODCALLTYPE EnumAdapters1(UINT index, IDXGIAdapter1** adapter) override {
    if (index >= dxgi_.adapters.size()) return DXGI_ERROR_NOT_FOUND;
    return hand_out(new Adapter(dxgi_.adapters[index]), IID_PPV_ARGS(adapter));
  }
  HRESULT STDMETHODCALLTYPE EnumAdapterByGpuPreference(UINT index, DXGI_GPU_PREFERENCE preference, REFIID id,
                                                       void** adapter) override {
    EXPECT_EQ(preference, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE);
    if (index >= dxgi_.adapters.size()) return DXGI_ERROR_NOT_FOUND;
    return hand_out(new Adapter(dxgi_.adapters.rbegin()[index]), id, adapter);
  }
  HRESULT STDMETHODCALLTYPE EnumWarpAdapter(REFIID id, void** adapter) override {
    if (!dxgi_.warp) return E_NOTIMPL;
    return hand_out(new Adapter({L"Microsoft Basic Render Driver", 0x1414, 0x8c, DXGI_ADAPTER_FLAG_SOFTWARE}), id,
                    adapter);
  }

  HRESULT STDMETHODCALLTYPE CheckFeatureSupport(DXGI_FEATURE feature, void* answer, UINT size) override {
    if (feature != DXGI_FEATURE_PRESENT_ALLOW_TEARING || size != sizeof(BOOL)) return DXGI_ERROR_INVALID_CALL;
    *static_cast<BOOL*>(answer) = dxgi_.tearing ? TRUE : FALSE;
    return S_OK;
  }
  HRESULT STDMETHODCALLTYPE MakeWindowAssociation(HWND /*window*/, UINT flags) override {
    dxgi_.alt_enter = (flags & DXGI_MWA_NO_ALT_ENTER) == 0;
    return S_OK;
  }

  HRESULT STDMETHODCALLTYPE CreateSwapChainForHwnd(IUnknown* queue, HWND window, const DXGI_SWAP_CHAIN_DESC1* desc,
                                                   const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* /*fullscreen*/,
                                                   IDXGIOutput* /*output*/, IDXGISwapChain1** chain) override {
    return create(*queue, window, *desc, chain);
  }
  HRESULT STDMETHODCALLTYPE CreateSwapChainForCoreWindow(IUnknown* queue, IUnknown* window,
                                                         const DXGI_SWAP_CHAIN_DESC1* desc, IDXGIOutput* /*output*/,
                                                         IDXGISwapChain1** chain) override {
    dxgi_.core_window = window;
    return create(*queue, nullptr, *desc, chain);
  }
  HRESULT STDMETHODCALLTYPE CreateSwapChainForComposition(IUnknown* queue, const DXGI_SWAP_CHAIN_DESC1* desc,
                                                          IDXGIOutput* /*output*/, IDXGISwapChain1** chain) override {
    EXPECT_EQ(desc->SwapEffect, DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL);
    EXPECT_EQ(desc->Scaling, DXGI_SCALING_STRETCH);
    EXPECT_TRUE(desc->Width > 0 && desc->Height > 0);
    return create(*queue, nullptr, *desc, chain);
  }

  HRESULT create(IUnknown& queue, HWND window, DXGI_SWAP_CHAIN_DESC1 desc, IDXGISwapChain1** chain) {
    if (dxgi_.service) return DXGI_ERROR_NOT_CURRENTLY_AVAILABLE;
    ComPtr<ID3D12CommandQueue> direct;
    if (FAILED(queue.QueryInterface(IID_PPV_ARGS(&direct)))) return DXGI_ERROR_INVALID_CALL;
    EXPECT_EQ(returned(direct.Get(), &ID3D12CommandQueue::GetDesc).Type, D3D12_COMMAND_LIST_TYPE_DIRECT);
    EXPECT_TRUE(desc.BufferCount >= 2 && desc.BufferCount <= DXGI_MAX_SWAP_CHAIN_BUFFERS);
    EXPECT_TRUE(desc.SampleDesc.Count == 1 && desc.SampleDesc.Quality == 0);
    EXPECT_TRUE(desc.Format == DXGI_FORMAT_R8G8B8A8_UNORM || desc.Format == DXGI_FORMAT_B8G8R8A8_UNORM);
    EXPECT_TRUE(dxgi_.tearing || (desc.Flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING) == 0);
    dxgi_.desc = desc;
    dxgi_.latency = 1;

    desc.Flags = 0;
    ComPtr<IDXGIFactory2> factory;
    ComPtr<IDXGISwapChain1> made;
    ComPtr<IDXGISwapChain3> real;
    HRESULT result = gpu::open_dxgi().As(&factory);
    if (SUCCEEDED(result)) {
      result = factory->CreateSwapChainForHwnd(&queue, window != nullptr ? window : dxgi_.window, &desc, nullptr,
                                               nullptr, &made);
    }
    if (SUCCEEDED(result)) result = made.As(&real);
    return FAILED(result) ? result : hand_out(new Chain(dxgi_, real, window != nullptr), IID_PPV_ARGS(chain));
  }

  UNUSED_METHOD(HRESULT, EnumAdapters, UINT, IDXGIAdapter**)
  UNUSED_METHOD(HRESULT, GetWindowAssociation, HWND*)
  UNUSED_METHOD(HRESULT, CreateSwapChain, IUnknown*, DXGI_SWAP_CHAIN_DESC*, IDXGISwapChain**)
  UNUSED_METHOD(HRESULT, CreateSoftwareAdapter, HMODULE, IDXGIAdapter**)
  UNUSED_METHOD(BOOL, IsCurrent)
  UNUSED_METHOD(BOOL, IsWindowedStereoEnabled)
  UNUSED_METHOD(HRESULT, GetSharedResourceAdapterLuid, HANDLE, LUID*)
  UNUSED_METHOD(HRESULT, RegisterStereoStatusWindow, HWND, UINT, DWORD*)
  UNUSED_METHOD(HRESULT, RegisterStereoStatusEvent, HANDLE, DWORD*)
  UNUSED_METHOD(void, UnregisterStereoStatus, DWORD)
  UNUSED_METHOD(HRESULT, RegisterOcclusionStatusWindow, HWND, UINT, DWORD*)
  UNUSED_METHOD(HRESULT, RegisterOcclusionStatusEvent, HANDLE, DWORD*)
  UNUSED_METHOD(void, UnregisterOcclusionStatus, DWORD)
  UNUSED_METHOD(UINT, GetCreationFlags)
  UNUSED_METHOD(HRESULT, EnumAdapterByLuid, LUID, REFIID, void**)

  Dxgi& dxgi_;
};

}  // namespace

ComPtr<IDXGIFactory1> make_factory(Dxgi& dxgi) { return new Factory(dxgi); }

}  // namespace offstage::test
