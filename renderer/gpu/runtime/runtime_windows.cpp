// Direct3D 12 as Windows provides it: adapters from DXGI, WARP, the debug layer and Microsoft's shader compiler.
#include "renderer/gpu/runtime/runtime.h"

#include <d3dcompiler.h>
#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "common/error.h"
#include "common/files.h"
#include "common/handle_windows.h"
#include "renderer/gpu/runtime/dxgi_adapters_windows.h"
#include "renderer/gpu/runtime/hresult.h"

#ifdef OFFSTAGE_AGILITY
// Windows looks for these in the program, and every program that can make a device links this file.
extern "C" {
__declspec(dllexport) extern const UINT D3D12SDKVersion = D3D12_SDK_VERSION;
__declspec(dllexport) const char* D3D12SDKPath = ".\\D3D12\\";
}
#endif

namespace offstage::gpu {
namespace {

std::string blob_bytes(ID3DBlob* blob) {
  return blob == nullptr ? "" : std::string(static_cast<const char*>(blob->GetBufferPointer()), blob->GetBufferSize());
}

// Loaded at run time, since Windows 7 has no d3d12.dll of its own. It is never unloaded, since it may keep threads.
class Library {
 public:
  explicit Library(const std::filesystem::path& path) {
    if (!path.empty()) {
      load(to_utf8(path.filename()), std::filesystem::absolute(path), LOAD_WITH_ALTERED_SEARCH_PATH);
    } else if (!load("Direct3D 12 on Windows 7", L"12on7\\d3d12.dll", LOAD_LIBRARY_SEARCH_APPLICATION_DIR)) {
      load(under_wine() ? "Direct3D 12 (Wine)" : "Direct3D 12", L"d3d12.dll", LOAD_LIBRARY_SEARCH_SYSTEM32);
    }
    if (module_ == nullptr) {
      const std::string why = last_error_message();
      throw Error(
          Reason::kAdapterNotFound,
          fmt::format("cannot load {}: {}", path.empty() ? "d3d12.dll" : "--d3d12-library " + to_utf8(path), why));
    }
  }

  const std::string& name() const { return name_; }

  template <typename Function>
  Function find(const char* symbol) const {
    return reinterpret_cast<Function>(reinterpret_cast<void*>(GetProcAddress(module_, symbol)));
  }

  template <typename Function>
  Function require(const char* symbol) const {
    if (const auto function = find<Function>(symbol)) return function;
    throw Error(Reason::kAdapterNotFound, fmt::format("--d3d12-library: {} does not export {}", name_, symbol));
  }

 private:
  bool load(const std::string& name, const std::filesystem::path& path, DWORD search) {
    name_ = name;
    module_ = LoadLibraryExW(path.c_str(), nullptr, search);
    return module_ != nullptr;
  }

  std::string name_;
  HMODULE module_ = nullptr;
};

// The layer is the process's: it stays on once enabled, and enabling it removes every device that is open.
class DebugLayer {
 public:
  DebugLayer(const Library& library, bool wanted) {
    const std::lock_guard lock(mutex);
    const auto get_interface = library.find<PFN_D3D12_GET_DEBUG_INTERFACE>("D3D12GetDebugInterface");
    ComPtr<ID3D12Debug> debug;
    if (users++ == 0 && wanted && get_interface != nullptr && SUCCEEDED(get_interface(IID_PPV_ARGS(&debug)))) {
      debug->EnableDebugLayer();
    }
  }
  ~DebugLayer() {
    const std::lock_guard lock(mutex);
    --users;
  }
  DebugLayer(const DebugLayer&) = delete;
  DebugLayer& operator=(const DebugLayer&) = delete;

  // False if the layer is not on.
  bool listen_to(ID3D12Device& device) {
    if (FAILED(device.QueryInterface(IID_PPV_ARGS(&messages_)))) return false;
    D3D12_MESSAGE_SEVERITY chatter[] = {D3D12_MESSAGE_SEVERITY_INFO, D3D12_MESSAGE_SEVERITY_MESSAGE};
    // Checked mode poisons discarded targets by clearing them, on purpose, to a value that they were not made for.
    // The layer also remarks on pass markers that are not made through PIX's library.
    D3D12_MESSAGE_ID meant[] = {D3D12_MESSAGE_ID_CLEARRENDERTARGETVIEW_MISMATCHINGCLEARVALUE,
                                D3D12_MESSAGE_ID_CLEARDEPTHSTENCILVIEW_MISMATCHINGCLEARVALUE,
                                D3D12_MESSAGE_ID_BEGIN_EVENT, D3D12_MESSAGE_ID_END_EVENT};
    D3D12_INFO_QUEUE_FILTER filter{
        .DenyList = {.NumSeverities = 2, .pSeverityList = chatter, .NumIDs = 4, .pIDList = meant}};
    check_result(messages_->AddStorageFilterEntries(&filter), "AddStorageFilterEntries");
    return true;
  }

  std::vector<std::string> take_messages() {
    std::vector<std::string> texts;
    if (!messages_) return texts;
    const std::lock_guard lock(mutex);
    // The count is read afresh each time round, since other threads may be adding to it.
    for (UINT64 index = 0; index < messages_->GetNumStoredMessages(); ++index) {
      // windows.h renames GetMessage in the declaration too, so this compiles either way.
      SIZE_T size = 0;
      check_result(messages_->GetMessage(index, nullptr, &size), "ID3D12InfoQueue::GetMessage");
      std::vector<D3D12_MESSAGE> storage(size / sizeof(D3D12_MESSAGE) + 1);
      check_result(messages_->GetMessage(index, storage.data(), &size), "ID3D12InfoQueue::GetMessage");
      texts.push_back(fmt::format("{} (#{})", storage[0].pDescription, static_cast<int>(storage[0].ID)));
    }
    if (!texts.empty()) messages_->ClearStoredMessages();
    return texts;
  }

 private:
  static inline std::mutex mutex;
  static inline int users = 0;
  ComPtr<ID3D12InfoQueue> messages_;
};

class WindowsRuntime : public Runtime {
 public:
  explicit WindowsRuntime(const DeviceOptions& options)
      : library_(options.d3d12_library),
        create_device_(library_.require<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice")),
        serialize_(library_.require<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>("D3D12SerializeRootSignature")),
        checked_(options.checked),
        debug_layer_(library_, options.checked),
        adapters_(list_adapters(*open_dxgi().Get())) {
    std::erase_if(adapters_, [&](const DxgiAdapter& adapter) {
      // With nowhere to put a device, this only asks whether one could be made.
      return FAILED(create_device_(adapter.handle.Get(), D3D_FEATURE_LEVEL_11_0, __uuidof(ID3D12Device), nullptr));
    });
  }

  std::string name() const override { return library_.name(); }

  std::vector<AdapterInfo> adapters() const override {
    std::vector<AdapterInfo> list;
    list.reserve(adapters_.size());
    for (const DxgiAdapter& adapter : adapters_) list.push_back(adapter.info);
    return list;
  }

  ComPtr<ID3D12Device> create_device(uint32_t index, std::vector<std::string>& notices) override {
    const DxgiAdapter& adapter = adapters_[index];
    ComPtr<ID3D12Device> device;
    check_result(create_device_(adapter.handle.Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)),
                 "D3D12CreateDevice", adapter.info.name);
    if (adapter.info.software && std::ranges::none_of(adapters_, &DxgiAdapter::warp)) {
      notices.push_back(fmt::format("WARP is not available here, so the software adapter is {}", adapter.info.name));
    }
    if (checked_ && !debug_layer_.listen_to(*device.Get())) {
      notices.emplace_back(
          "checked mode runs without the Direct3D 12 debug layer, which needs Windows' Graphics Tools feature "
          "and must be asked for by the first device that a process opens");
    }
    return device;
  }

  ComPtr<ID3DBlob> serialize(const D3D12_ROOT_SIGNATURE_DESC& desc) const override {
    ComPtr<ID3DBlob> blob;
    ComPtr<ID3DBlob> errors;
    const HRESULT result = serialize_(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, &errors);
    check_result(result, "D3D12SerializeRootSignature", blob_bytes(errors.Get()));
    return blob;
  }

  bool wait(ID3D12Fence& fence, uint64_t value, std::chrono::milliseconds timeout) override {
    Handle event(CreateEventW(nullptr, FALSE, FALSE, nullptr));
    if (!event) throw Error(Reason::kInternal, "CreateEvent failed: " + last_error_message());
    check_result(fence.SetEventOnCompletion(value, event.get()), "SetEventOnCompletion");
    if (WaitForSingleObject(event.get(), static_cast<DWORD>(timeout.count())) == WAIT_OBJECT_0) return true;
    // The fence may yet signal this handle, so it stays open until then.
    const std::lock_guard lock(mutex_);
    std::erase_if(unsignalled_, [](const Handle& old) { return WaitForSingleObject(old.get(), 0) == WAIT_OBJECT_0; });
    unsignalled_.push_back(std::move(event));
    return false;
  }

  std::vector<std::string> take_debug_messages() override { return debug_layer_.take_messages(); }

 private:
  Library library_;
  PFN_D3D12_CREATE_DEVICE create_device_;
  PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize_;
  bool checked_;
  std::mutex mutex_;
  std::vector<Handle> unsignalled_;
  DebugLayer debug_layer_;
  std::vector<DxgiAdapter> adapters_;
};

}  // namespace

std::unique_ptr<Runtime> open_runtime(const DeviceOptions& options) {
  return std::make_unique<WindowsRuntime>(options);
}

std::string compile_hlsl(const std::string& name, const std::string& source, const char* entry, const char* profile) {
  ComPtr<ID3DBlob> code;
  ComPtr<ID3DBlob> messages;
  if (FAILED(D3DCompile(source.data(), source.size(), name.c_str(), nullptr, nullptr, entry, profile,
                        D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &messages))) {
    const std::string log = blob_bytes(messages.Get());
    throw Error(Reason::kInternal,
                fmt::format("{} of {} does not compile: {}", entry, name, log.substr(0, log.find('\0'))));
  }
  return blob_bytes(code.Get());
}

}  // namespace offstage::gpu
