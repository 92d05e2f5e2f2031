// Checked mode's record of one command list, and the rules that hold within a list.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/d3d12.h"

namespace offstage::check {

inline constexpr uint32_t kQueueCount = 3;
inline constexpr std::array<std::string_view, kQueueCount> kQueueNames{"direct", "compute", "present"};

// A fence value for each queue.
using Clock = std::array<uint64_t, kQueueCount>;

struct Subresource {
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
  bool promoted = false;
  std::array<bool, 2> defined{};  // The colour or depth plane, and the stencil plane.
  bool unordered_write_pending = false;
  Clock last_write{};
  Clock last_use{};
};

// What checked mode knows of a resource. After creation only the Checker changes it.
struct Resource {
  std::string name;
  D3D12_RESOURCE_DESC desc{};
  D3D12_HEAP_TYPE heap = D3D12_HEAP_TYPE_DEFAULT;
  std::vector<Subresource> mips;
  std::optional<uint32_t> only_queue;  // A back buffer belongs to the queue of its swap chain,
  bool locked = false;                 // and may be written only while it is the current one.
};

std::shared_ptr<Resource> make_resource(std::string name, const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
                                        D3D12_RESOURCE_STATES state);

struct Event {
  enum class Kind : uint8_t {
    kTransition,  // From `state` to `after`.
    kUnorderedBarrier,
    kRead,  // In `state`, like the rest.
    kWrite,
    kSparseWrite,  // It is apart from the unordered writes before and after it.
    kDiscard,
  };
  Kind kind = Kind::kRead;
  std::shared_ptr<Resource> resource;
  uint32_t mip = 0;
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
  D3D12_RESOURCE_STATES after = D3D12_RESOURCE_STATE_COMMON;
  bool stencil = false;
};

std::string state_name(D3D12_RESOURCE_STATES state);
bool is_write_state(D3D12_RESOURCE_STATES state);

// Violations are collected, and reported when the list is submitted.
class Trace {
 public:
  explicit Trace(D3D12_COMMAND_LIST_TYPE type) : type_(type) {}

  void add(Event event);
  void begin_pass(std::size_t attachments);
  void end_pass();
  void inside_pass(std::string_view call);
  void outside_pass(std::string_view call);
  void resolve(const Resource& source, const Resource& destination);
  void require(bool rule_holds, std::string_view violation);

  const std::vector<Event>& events() const { return events_; }
  const std::vector<std::string>& violations() const { return violations_; }

 private:
  void check_transition(const Event& event);

  D3D12_COMMAND_LIST_TYPE type_;
  bool in_pass_ = false;
  std::vector<Event> events_;
  std::vector<std::string> violations_;
};

}  // namespace offstage::check
