// Stand-ins for the parts of DXGI that Wine lacks or is lenient about. They fail the test when a documented rule is
// broken, and hand the pixels on to a real swap chain.
#pragma once

#include <string>
#include <vector>

#include "renderer/present/targets_windows.h"

namespace offstage::test {

// A COM object that deletes itself. It answers to the interfaces that offers() names.
template <typename Interface>
class ComObject : public Interface {
 public:
  virtual ~ComObject() = default;

  HRESULT STDMETHODCALLTYPE QueryInterface(REFIID id, void** object) override {
    *object = id == __uuidof(IUnknown) || offers(id) ? this : nullptr;
    if (*object == nullptr) return E_NOINTERFACE;
    AddRef();
    return S_OK;
  }
  ULONG STDMETHODCALLTYPE AddRef() override { return ++references_; }
  ULONG STDMETHODCALLTYPE Release() override {
    const ULONG left = --references_;
    if (left == 0) delete this;
    return left;
  }

 private:
  virtual bool offers(REFIID id) const = 0;

  ULONG references_ = 0;
};

struct AdapterFacts {
  std::wstring name;
  UINT vendor = 0;
  UINT device = 0;
  UINT flags = 0;
};

// How the pretended system behaves, and what was asked of it. It outlives the factory and its chains.
struct Dxgi {
  bool windows_7 = false;              // Then the factory is an IDXGIFactory1 and no more.
  std::vector<AdapterFacts> adapters;  // As EnumAdapters1 lists them; by performance, the order is the reverse.
  bool warp = true;
  bool tearing = true;
  bool service = false;
  bool refuses_fullscreen = false;
  HWND window = nullptr;  // Shows the chains that are made without one.

  bool fullscreen = false;  // A test may clear it, as DXGI does when the window loses the focus.
  bool alt_enter = true;
  IUnknown* core_window = nullptr;
  DXGI_SWAP_CHAIN_DESC1 desc{};
  UINT latency = 1;
  int chains_alive = 0;
  int presents = 0;
  int tearing_presents = 0;
  int resizes = 0;
};

ComPtr<IDXGIFactory1> make_factory(Dxgi& dxgi);

}  // namespace offstage::test
