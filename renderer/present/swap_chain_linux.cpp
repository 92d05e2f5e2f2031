// DXGI's flip model on Vulkan. The chain owns ordinary Direct3D buffers, and a thread of its own does the compositor's
// part: it waits for each presented frame, keeps to the refresh rate and puts the frame in the window.
#include <algorithm>
#include <bit>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "common/error.h"
#include "renderer/gpu/device/device.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/gpu/runtime/runtime.h"
#include "renderer/present/surface_linux.h"
#include "renderer/present/swap_chain.h"
#include "renderer/present/window.h"

namespace offstage::present {
namespace {

using Clock = std::chrono::steady_clock;

// vkd3d does not give out a resource's image, so the image is made first and then wrapped.
struct BackBuffer {
  Owned<VkDeviceMemory> memory;
  Owned<VkImage> image;
  ComPtr<ID3D12Resource> resource;
};

uint32_t memory_type(VkPhysicalDevice adapter, uint32_t allowed) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(adapter, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const bool local = (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
    if (local && ((allowed >> type) & 1U) != 0) return type;
  }
  return std::countr_zero(allowed);
}

BackBuffer create_buffer(ID3D12Device* device, Size size) {
  VkDevice vulkan = vkd3d_get_vk_device(device);
  const VkImageCreateInfo image{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_R8G8B8A8_UNORM,
      .extent = {size.width, size.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  BackBuffer buffer{.image = create_owned(vulkan, image, vkCreateImage, vkDestroyImage, "vkCreateImage")};

  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(vulkan, buffer.image.get(), &needs);
  const VkMemoryAllocateInfo memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
      .memoryTypeIndex = memory_type(vkd3d_get_vk_physical_device(device), needs.memoryTypeBits)};
  buffer.memory = create_owned(vulkan, memory, vkAllocateMemory, vkFreeMemory, "allocating a back buffer");
  check_vulkan(vkBindImageMemory(vulkan, buffer.image.get(), buffer.memory.get(), 0), "vkBindImageMemory");

  const vkd3d_image_resource_create_info wrap{
      .type = VKD3D_STRUCTURE_TYPE_IMAGE_RESOURCE_CREATE_INFO,
      .vk_image = buffer.image.get(),
      .desc = back_buffer_desc(size),
      .flags = VKD3D_RESOURCE_INITIAL_STATE_TRANSITION | VKD3D_RESOURCE_PRESENT_STATE_TRANSITION,
      .present_state = D3D12_RESOURCE_STATE_COPY_SOURCE};  // So PRESENT is the layout that the blit reads.
  gpu::check_result(vkd3d_create_image_resource(device, &wrap, &buffer.resource), "vkd3d_create_image_resource");
  return buffer;
}

// Both flip effects keep a buffer's contents here, which FLIP_DISCARD permits.
class VulkanSwapChain final : public SwapChain {
 public:
  VulkanSwapChain(gpu::Device& device, Window& window, const SwapChainDesc& desc)
      : device_(device),
        window_(window),
        surface_(device, window),
        desc_(desc),
        tearing_(desc.tearing && surface_.supports(VK_PRESENT_MODE_IMMEDIATE_KHR)) {
    resize_buffers(desc.size);
    compositor_ = std::jthread([this](const std::stop_token& stop) { composite(stop); });
  }

  bool allows_tearing() const override { return tearing_; }
  uint32_t buffer_count() const override { return desc_.buffers; }
  ComPtr<ID3D12Resource> buffer(uint32_t index) override { return buffers_.at(index).resource; }

  uint32_t current_index() override {
    wait_until_fewer_queued(desc_.buffers);
    return current_;
  }

  void wait_for_frame() override { wait_until_fewer_queued(desc_.frame_latency); }

  bool present(uint32_t sync_interval, bool tear) override {
    const gpu::SyncPoint drawn = device_.present_queue().signal();
    const std::lock_guard lock(mutex_);
    queued_.push_back({.buffer = current_, .drawn = drawn, .sync_interval = sync_interval, .tear = tear});
    changed_.notify_all();
    current_ = (current_ + 1) % desc_.buffers;
    return true;
  }

  void resize_buffers(Size size) override {
    wait_until_fewer_queued(1);
    buffers_.clear();
    while (buffers_.size() < desc_.buffers) buffers_.push_back(create_buffer(device_.native(), size));
    desc_.size = size;
    current_ = 0;
  }

  void resize_target(Size size) override { window_.resize(size); }
  void set_fullscreen(bool fullscreen) override { window_.set_fullscreen(fullscreen); }
  bool fullscreen() override { return window_.fullscreen(); }

 private:
  struct Queued {
    uint32_t buffer = 0;
    gpu::SyncPoint drawn;
    uint32_t sync_interval = 1;
    bool tear = false;
  };

  void wait_until_fewer_queued(std::size_t count) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queued_.size() < count || failure_; });
    if (failure_) std::rethrow_exception(failure_);
  }

  void composite(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!failure_ && changed_.wait(lock, stop, [&] { return !queued_.empty(); }) && !stop.stop_requested()) {
      const Queued frame = queued_.front();
      lock.unlock();
      std::exception_ptr failure;
      try {
        show(frame);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      failure_ = failure;
      queued_.pop_front();
      changed_.notify_all();
    }
  }

  void show(const Queued& frame) {
    // Presenting holds the one Vulkan queue, so the frame is finished first. Checked mode must not credit the presenter
    // with a wait that DXGI does not make.
    device_.wait_unchecked(frame.drawn);

    // A virtual display, or a software driver, has no vertical blank to wait for.
    const std::chrono::duration<double> interval(frame.sync_interval / window_.refresh_rate());
    last_blank_ = std::max(Clock::now(), last_blank_ + std::chrono::duration_cast<Clock::duration>(interval));
    std::this_thread::sleep_until(last_blank_);

    const VkPresentModeKHR unsynced = frame.tear ? VK_PRESENT_MODE_IMMEDIATE_KHR : VK_PRESENT_MODE_MAILBOX_KHR;
    surface_.show(buffers_[frame.buffer].image.get(), desc_.size,
                  frame.sync_interval == 0 && surface_.supports(unsynced) ? unsynced : VK_PRESENT_MODE_FIFO_KHR);
  }

  gpu::Device& device_;
  Window& window_;
  std::vector<BackBuffer> buffers_;
  Surface surface_;
  SwapChainDesc desc_;
  bool tearing_;
  uint32_t current_ = 0;
  Clock::time_point last_blank_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Queued> queued_;  // The first may be on its way to the window.
  std::exception_ptr failure_;
  std::jthread compositor_;
};

}  // namespace

std::unique_ptr<SwapChain> create_swap_chain(gpu::Device& device, Window& window, const SwapChainDesc& desc) {
  return std::make_unique<VulkanSwapChain>(device, window, desc);
}

}  // namespace offstage::present
