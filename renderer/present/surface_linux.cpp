#include "renderer/present/surface_linux.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "common/error.h"
#include "renderer/gpu/device/device.h"
#include "renderer/gpu/runtime/runtime.h"
#include "renderer/present/window.h"
#include "renderer/present/window_thread.h"

namespace offstage::present {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;
constexpr uint64_t kFencePatience = 3600 * kSecond;  // The blit queues behind other jobs' frames, however slow.
constexpr int kAttempts = 3;                         // While the user drags a corner, each chain is soon out of date.

template <typename Item, typename Query, typename... Arguments>
std::vector<Item> list_of(Query query, Arguments... arguments) {
  uint32_t count = 0;
  query(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  query(arguments..., &count, items.data());
  return items;
}

// The Vulkan queue behind a Direct3D one, which vkd3d leaves alone meanwhile.
class HeldQueue {
 public:
  explicit HeldQueue(ID3D12CommandQueue* queue) : queue_(queue), handle_(vkd3d_acquire_vk_queue(queue)) {}
  ~HeldQueue() { vkd3d_release_vk_queue(queue_); }
  HeldQueue(const HeldQueue&) = delete;
  HeldQueue& operator=(const HeldQueue&) = delete;

  VkQueue get() const { return handle_; }

 private:
  ID3D12CommandQueue* queue_;
  VkQueue handle_;
};

VkOffset3D far_corner(Size size) { return {static_cast<int32_t>(size.width), static_cast<int32_t>(size.height), 1}; }

}  // namespace

void check_vulkan(VkResult result, std::string_view operation) {
  if (result >= 0) return;
  Reason reason = result == VK_ERROR_DEVICE_LOST ? Reason::kDeviceLost : Reason::kInternal;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) reason = Reason::kOutOfMemory;
  throw Error(reason, fmt::format("{} failed with VkResult {}", operation, static_cast<int>(result)));
}

Surface::Surface(gpu::Device& device, Window& window)
    : queue_(device.present_queue().native()), software_(device.info().adapter().software) {
  if (!device.runtime().can_present()) {
    throw Error(Reason::kUnsupportedByAdapter,
                fmt::format("{} cannot present to a window; preview without --d3d12-library", device.info().runtime));
  }
  adapter_ = vkd3d_get_vk_physical_device(device.native());
  device_ = vkd3d_get_vk_device(device.native());
  VkInstance instance = vkd3d_instance_get_vk_instance(vkd3d_instance_from_device(device.native()));
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  if (glfwCreateWindowSurface(instance, window.glfw(), nullptr, &surface) != VK_SUCCESS) {
    throw Error(Reason::kNoDisplay, fmt::format("Vulkan cannot draw to the display: {}", glfw_error()));
  }
  surface_ = {surface, [instance](VkSurfaceKHR owned) { vkDestroySurfaceKHR(instance, owned, nullptr); }};

  const uint32_t family = vkd3d_get_vk_queue_family_index(queue_);
  VkBool32 presents = VK_FALSE;
  vkGetPhysicalDeviceSurfaceSupportKHR(adapter_, family, surface, &presents);
  // The buffers hold sRGB-encoded values already, so a format that encodes them again will not do.
  const auto formats = list_of<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, adapter_, surface);
  const auto format = std::ranges::find_if(formats, [](const VkSurfaceFormatKHR& each) {
    return each.format == VK_FORMAT_B8G8R8A8_UNORM || each.format == VK_FORMAT_R8G8B8A8_UNORM ||
           each.format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 || each.format == VK_FORMAT_A2B10G10R10_UNORM_PACK32;
  });
  if (presents == VK_FALSE || format == formats.end() || vkGetDeviceProcAddr(device_, "vkQueuePresentKHR") == nullptr) {
    throw Error(Reason::kNoDisplay,
                fmt::format("{} cannot present to this display; try another --adapter", device.info().adapter().name));
  }
  format_ = *format;
  modes_ = list_of<VkPresentModeKHR>(vkGetPhysicalDeviceSurfacePresentModesKHR, adapter_, surface);

  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
  pool_ = create_owned(device_, pool, vkCreateCommandPool, vkDestroyCommandPool, "vkCreateCommandPool");
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
  check_vulkan(vkAllocateCommandBuffers(device_, &commands, &commands_), "vkAllocateCommandBuffers");
  const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  fence_ = create_owned(device_, fence, vkCreateFence, vkDestroyFence, "vkCreateFence");
}

// Nothing else tells when a present has finished with its semaphore.
Surface::~Surface() { vkQueueWaitIdle(HeldQueue(queue_).get()); }

bool Surface::supports(VkPresentModeKHR mode) const { return std::ranges::count(modes_, mode) > 0; }

bool Surface::prepare(Size size, VkPresentModeKHR mode) {
  VkSurfaceCapabilitiesKHR surface{};
  const VkResult queried = vkGetPhysicalDeviceSurfaceCapabilitiesKHR(adapter_, surface_.get(), &surface);
  if (queried == VK_ERROR_SURFACE_LOST_KHR) return false;
  check_vulkan(queried, "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
  if (surface.currentExtent.width != std::numeric_limits<uint32_t>::max()) {
    size = {surface.currentExtent.width, surface.currentExtent.height};
  }
  if (size.empty()) return false;
  if (size == extent_ && mode == mode_) return true;

  // The old chain is retired even if this fails.
  const Owned<VkSwapchainKHR> old = std::move(chain_);
  extent_ = {};
  const VkSwapchainCreateInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .surface = surface_.get(),
      .minImageCount = surface.minImageCount,
      .imageFormat = format_.format,
      .imageColorSpace = format_.colorSpace,
      .imageExtent = {size.width, size.height},
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
      .preTransform = surface.currentTransform,
      .compositeAlpha = (surface.supportedCompositeAlpha & VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR) != 0
                            ? VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR
                            : VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
      .presentMode = mode,
      .clipped = VK_TRUE,
      .oldSwapchain = old.get()};
  VkSwapchainKHR chain = VK_NULL_HANDLE;
  const VkResult created = vkCreateSwapchainKHR(device_, &info, nullptr, &chain);
  if (created == VK_ERROR_SURFACE_LOST_KHR) return false;
  check_vulkan(created, "vkCreateSwapchainKHR");
  chain_ = {chain, [device = device_](VkSwapchainKHR owned) { vkDestroySwapchainKHR(device, owned, nullptr); }};
  images_ = list_of<VkImage>(vkGetSwapchainImagesKHR, device_, chain);
  const VkSemaphoreCreateInfo semaphore{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  while (blitted_.size() < images_.size()) {
    blitted_.push_back(create_owned(device_, semaphore, vkCreateSemaphore, vkDestroySemaphore, "vkCreateSemaphore"));
  }
  extent_ = size;
  mode_ = mode;
  return true;
}

void Surface::show(VkImage image, Size size, VkPresentModeKHR mode) {
  for (int attempt = 0; attempt < kAttempts && prepare(size, mode); ++attempt) {
    // The image is waited for here, because a wait on the queue would hold up every other job.
    uint32_t index = 0;
    VkResult result = vkAcquireNextImageKHR(device_, chain_.get(), kSecond, VK_NULL_HANDLE, fence_.get(), &index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) {
      wait_for_fence();
      reset_fence();
      record_blit(image, size, images_[index]);
      result = submit_and_present(index);
      wait_for_fence();
      reset_fence();
    }
    if (result != VK_ERROR_OUT_OF_DATE_KHR && result != VK_ERROR_SURFACE_LOST_KHR) {
      check_vulkan(result, "presenting to the window");
      return;
    }
    extent_ = {};
  }
}

void Surface::record_blit(VkImage from, Size size, VkImage to) {
  check_vulkan(vkResetCommandPool(device_, pool_.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check_vulkan(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  const auto transition = [&](VkImageLayout before, VkImageLayout after, VkAccessFlags done, VkAccessFlags next) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = done,
                                       .dstAccessMask = next,
                                       .oldLayout = before,
                                       .newLayout = after,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = to,
                                       .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                         nullptr, 1, &barrier);
  };
  constexpr VkImageSubresourceLayers kColor{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
  const VkImageBlit region{kColor, {{}, far_corner(size)}, kColor, {{}, far_corner(extent_)}};
  transition(VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 0, VK_ACCESS_TRANSFER_WRITE_BIT);
  vkCmdBlitImage(commands_, from, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, to, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                 &region, VK_FILTER_NEAREST);
  transition(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_ACCESS_TRANSFER_WRITE_BIT, 0);
  check_vulkan(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
}

VkResult Surface::submit_and_present(uint32_t index) {
  VkSemaphore blitted = blitted_[index].get();
  VkSwapchainKHR chain = chain_.get();
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_,
                            .signalSemaphoreCount = 1,
                            .pSignalSemaphores = &blitted};
  const VkPresentInfoKHR present{.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &blitted,
                                 .swapchainCount = 1,
                                 .pSwapchains = &chain,
                                 .pImageIndices = &index};
  const HeldQueue queue(queue_);
  check_vulkan(vkQueueSubmit(queue.get(), 1, &submit, fence_.get()), "vkQueueSubmit");
  if (software_) {
    // Mesa's software present waits for the blit too and then, if the X server has gone, spins for half a minute.
    wait_for_fence();
    VkSurfaceCapabilitiesKHR ignored;
    const VkResult alive = vkGetPhysicalDeviceSurfaceCapabilitiesKHR(adapter_, surface_.get(), &ignored);
    if (alive != VK_SUCCESS) return alive;
  }
  return vkQueuePresentKHR(queue.get(), &present);
}

void Surface::wait_for_fence() {
  VkFence fence = fence_.get();
  const VkResult result = vkWaitForFences(device_, 1, &fence, VK_TRUE, kFencePatience);
  check_vulkan(result == VK_TIMEOUT ? VK_ERROR_DEVICE_LOST : result, "vkWaitForFences");
}

void Surface::reset_fence() {
  VkFence fence = fence_.get();
  check_vulkan(vkResetFences(device_, 1, &fence), "vkResetFences");
}

}  // namespace offstage::present
