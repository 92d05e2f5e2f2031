// A window's Vulkan swap chain, on vkd3d's own device. Its images cannot stand in for DXGI's buffers, since the surface
// chooses their number, format and size, so a finished buffer is blitted into one.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "renderer/gpu/options.h"
#include "renderer/gpu/runtime/vkd3d_linux.h"
#include "renderer/present/geometry.h"

namespace offstage::present {

class Window;

// Throws kOutOfMemory, kDeviceLost or kInternal for a failure.
void check_vulkan(VkResult result, std::string_view operation);

// A Vulkan handle with the call that destroys it.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

template <typename Handle, typename Info, typename Create>
Owned<Handle> create_owned(VkDevice device, const Info& info, Create create,
                           void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                           std::string_view operation) {
  Handle handle = VK_NULL_HANDLE;
  check_vulkan(create(device, &info, nullptr, &handle), operation);
  return {handle, [device, destroy](Handle owned) { destroy(device, owned, nullptr); }};
}

class Surface {
 public:
  // Throws if the device cannot present to the window.
  Surface(gpu::Device& device, Window& window);
  ~Surface();
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;

  bool supports(VkPresentModeKHR mode) const;

  // The image is finished, and in TRANSFER_SRC_OPTIMAL. It is free again on return. Nothing is shown in a window that
  // has no area or is gone.
  void show(VkImage image, Size size, VkPresentModeKHR mode);

 private:
  bool prepare(Size size, VkPresentModeKHR mode);
  void record_blit(VkImage from, Size size, VkImage to);
  VkResult submit_and_present(uint32_t index);
  void wait_for_fence();
  void reset_fence();

  ID3D12CommandQueue* queue_;
  bool software_;
  VkPhysicalDevice adapter_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  Owned<VkSurfaceKHR> surface_;
  VkSurfaceFormatKHR format_{};
  std::vector<VkPresentModeKHR> modes_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Owned<VkFence> fence_;
  std::vector<Owned<VkSemaphore>> blitted_;  // One for each image.

  Owned<VkSwapchainKHR> chain_;
  std::vector<VkImage> images_;
  Size extent_;  // Empty once the chain is out of date.
  VkPresentModeKHR mode_ = VK_PRESENT_MODE_FIFO_KHR;
};

}  // namespace offstage::present
