// Direct3D 12 through vkd3d on Vulkan, or through another library that the user names.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "common/error.h"
#include "common/files.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/gpu/runtime/runtime.h"
#include "renderer/gpu/runtime/vkd3d_linux.h"

namespace offstage::gpu {
namespace {

using Clock = std::chrono::steady_clock;

// The one event behind every fence wait. Waiters wake together, and each looks at its own fence.
class Event {
 public:
  static HRESULT signal(HANDLE handle) {
    auto& event = *static_cast<Event*>(handle);
    const std::lock_guard lock(event.mutex_);
    ++event.count_;
    event.changed_.notify_all();
    return S_OK;
  }

  uint64_t count() {
    const std::lock_guard lock(mutex_);
    return count_;
  }

  bool wait_past(uint64_t count, Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    return changed_.wait_until(lock, deadline, [&] { return count_ != count; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t count_ = 0;
};

struct VulkanAdapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  int rank = 0;
  AdapterInfo info;
};

VulkanAdapter describe(VkInstance instance, VkPhysicalDevice handle) {
  VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
  // vkd3d makes a Vulkan 1.0 instance, where this is an extension.
  reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2KHR>(
      vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceProperties2KHR"))(handle, &properties);
  const VkPhysicalDeviceType type = properties.properties.deviceType;
  const bool software = type == VK_PHYSICAL_DEVICE_TYPE_CPU;
  return {.handle = handle,
          .rank = software ? 2 : static_cast<int>(type != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU),
          .info = {.name = properties.properties.deviceName,
                   .driver = fmt::format("{} {}", driver.driverName, driver.driverInfo),
                   .software = software}};
}

class Vkd3dRuntime : public Runtime {
 public:
  Vkd3dRuntime() {
    // vkd3d reports each stub that it passes. Those who want that set VKD3D_DEBUG.
    if (std::getenv("VKD3D_DEBUG") == nullptr) vkd3d_set_log_callback([](const char*, va_list) {});

    // A server with no display must still start, so what a window needs is optional.
    static constexpr std::array kSurfaces{"VK_KHR_surface", "VK_KHR_xcb_surface", "VK_KHR_xlib_surface",
                                          "VK_KHR_wayland_surface"};
    const vkd3d_optional_instance_extensions_info surfaces{
        .type = VKD3D_STRUCTURE_TYPE_OPTIONAL_INSTANCE_EXTENSIONS_INFO,
        .extensions = kSurfaces.data(),
        .extension_count = kSurfaces.size()};
    const vkd3d_instance_create_info info{.type = VKD3D_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .next = &surfaces,
                                          .pfn_signal_event = &Event::signal,
                                          .wchar_size = sizeof(wchar_t),
                                          .pfn_vkGetInstanceProcAddr = &vkGetInstanceProcAddr};
    vkd3d_instance* instance = nullptr;
    if (FAILED(vkd3d_create_instance(&info, &instance))) {
      throw Error(Reason::kAdapterNotFound,
                  "there is no Vulkan driver; install the GPU's, or mesa-vulkan-drivers for the software adapter");
    }
    instance_.reset(instance);
    // The first is never destroyed, so drivers stay loaded. NVIDIA's cannot be loaded more than a few dozen times.
    static std::atomic<vkd3d_instance*> first = nullptr;
    if (vkd3d_instance* none = nullptr; first.compare_exchange_strong(none, instance)) vkd3d_instance_incref(instance);

    VkInstance vulkan = vkd3d_instance_get_vk_instance(instance);
    uint32_t count = 0;
    vkEnumeratePhysicalDevices(vulkan, &count, nullptr);
    std::vector<VkPhysicalDevice> handles(count);
    vkEnumeratePhysicalDevices(vulkan, &count, handles.data());
    for (VkPhysicalDevice handle : handles) adapters_.push_back(describe(vulkan, handle));
    std::ranges::stable_sort(adapters_, {}, &VulkanAdapter::rank);
  }

  std::string name() const override { return "vkd3d 1.14"; }

  std::vector<AdapterInfo> adapters() const override {
    std::vector<AdapterInfo> list;
    list.reserve(adapters_.size());
    for (const VulkanAdapter& adapter : adapters_) list.push_back(adapter.info);
    return list;
  }

  ComPtr<ID3D12Device> create_device(uint32_t adapter, std::vector<std::string>& /*notices*/) override {
    const char* swap_chain = "VK_KHR_swapchain";
    const vkd3d_optional_device_extensions_info optional{
        .type = VKD3D_STRUCTURE_TYPE_OPTIONAL_DEVICE_EXTENSIONS_INFO, .extensions = &swap_chain, .extension_count = 1};
    const vkd3d_device_create_info info{.type = VKD3D_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .next = &optional,
                                        .minimum_feature_level = D3D_FEATURE_LEVEL_11_0,
                                        .instance = instance_.get(),
                                        .vk_physical_device = adapters_[adapter].handle};
    ComPtr<ID3D12Device> device;
    check_result(vkd3d_create_device(&info, IID_PPV_ARGS(&device)), "creating a device", adapters_[adapter].info.name);
    return device;
  }

  ComPtr<ID3DBlob> serialize(const D3D12_ROOT_SIGNATURE_DESC& desc) const override {
    ComPtr<ID3DBlob> blob;
    check_result(vkd3d_serialize_root_signature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr),
                 "D3D12SerializeRootSignature");
    return blob;
  }

  bool wait(ID3D12Fence& fence, uint64_t value, std::chrono::milliseconds timeout) override {
    const Clock::time_point deadline = Clock::now() + timeout;
    check_result(fence.SetEventOnCompletion(value, &event_), "SetEventOnCompletion");
    while (true) {
      // vkd3d signals with the fence locked, so the fence is never read with the event locked.
      const uint64_t count = event_.count();
      if (fence.GetCompletedValue() >= value) return true;
      if (!event_.wait_past(count, deadline)) return false;
    }
  }

 private:
  Event event_;
  std::unique_ptr<vkd3d_instance, decltype(&vkd3d_instance_decref)> instance_{nullptr, &vkd3d_instance_decref};
  std::vector<VulkanAdapter> adapters_;
};

// With no DXGI there is no way to name an adapter to such a library, so it is offered as one: the best that Vulkan
// has, which is the one these libraries take. It is never unloaded, since it may keep threads.
class LibraryRuntime : public Runtime {
 public:
  explicit LibraryRuntime(const std::filesystem::path& path)
      : name_(to_utf8(path.filename())), library_(dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW)) {
    if (library_ == nullptr) throw Error(Reason::kAdapterNotFound, fmt::format("--d3d12-library: {}", dlerror()));
    create_device_ = symbol<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice");
    serialize_ = symbol<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>("D3D12SerializeRootSignature");
    adapters_ = Vkd3dRuntime().adapters();
    adapters_.resize(std::min<std::size_t>(adapters_.size(), 1));
  }

  std::string name() const override { return name_; }
  bool can_present() const override { return false; }
  std::vector<AdapterInfo> adapters() const override { return adapters_; }

  ComPtr<ID3D12Device> create_device(uint32_t /*adapter*/, std::vector<std::string>& /*notices*/) override {
    ComPtr<ID3D12Device> device;
    check_result(create_device_(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)), "D3D12CreateDevice", name_);
    return device;
  }

  ComPtr<ID3DBlob> serialize(const D3D12_ROOT_SIGNATURE_DESC& desc) const override {
    ComPtr<ID3DBlob> blob;
    check_result(serialize_(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr), "D3D12SerializeRootSignature");
    return blob;
  }

  // Each library has its own idea of an event handle, so this polls.
  bool wait(ID3D12Fence& fence, uint64_t value, std::chrono::milliseconds timeout) override {
    const Clock::time_point deadline = Clock::now() + timeout;
    while (fence.GetCompletedValue() < value) {
      if (Clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return true;
  }

 private:
  template <typename Function>
  Function symbol(const char* name) const {
    void* address = dlsym(library_, name);
    if (address == nullptr) {
      throw Error(Reason::kAdapterNotFound, fmt::format("--d3d12-library: {} does not export {}", name_, name));
    }
    return reinterpret_cast<Function>(address);
  }

  std::string name_;
  void* library_;
  PFN_D3D12_CREATE_DEVICE create_device_ = nullptr;
  PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize_ = nullptr;
  std::vector<AdapterInfo> adapters_;
};

}  // namespace

std::unique_ptr<Runtime> open_runtime(const DeviceOptions& options) {
  if (options.d3d12_library.empty()) return std::make_unique<Vkd3dRuntime>();
  return std::make_unique<LibraryRuntime>(options.d3d12_library);
}

std::string compile_hlsl(const std::string& name, const std::string& source, const char* entry, const char* profile) {
  const vkd3d_shader_hlsl_source_info hlsl{
      .type = VKD3D_SHADER_STRUCTURE_TYPE_HLSL_SOURCE_INFO, .entry_point = entry, .profile = profile};
  const vkd3d_shader_compile_info info{.type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                       .next = &hlsl,
                                       .source = {source.data(), source.size()},
                                       .source_type = VKD3D_SHADER_SOURCE_HLSL,
                                       .target_type = VKD3D_SHADER_TARGET_DXBC_TPF,
                                       .log_level = VKD3D_SHADER_LOG_ERROR,
                                       .source_name = name.c_str()};
  vkd3d_shader_code code{};
  char* messages = nullptr;
  const int status = vkd3d_shader_compile(&info, &code, &messages);
  const std::string log = messages != nullptr ? messages : "";
  vkd3d_shader_free_messages(messages);
  if (status < 0) throw Error(Reason::kInternal, fmt::format("{} of {} does not compile: {}", entry, name, log));
  std::string bytes(static_cast<const char*>(code.code), code.size);
  vkd3d_shader_free_shader_code(&code);
  return bytes;
}

}  // namespace offstage::gpu
