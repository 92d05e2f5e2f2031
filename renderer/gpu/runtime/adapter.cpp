#include "renderer/gpu/runtime/adapter.h"

#include <fmt/format.h>

#include "common/error.h"

namespace offstage::gpu {

uint32_t choose_adapter(const std::vector<AdapterInfo>& adapters, const std::string& choice) {
  std::string list;
  for (uint32_t index = 0; index < adapters.size(); ++index) {
    const char* kind = adapters[index].software ? "software" : "hardware";
    if (choice == "auto" || choice == kind || choice == std::to_string(index)) return index;
    list += fmt::format("{}{}: {} ({})", index > 0 ? "; " : "", index, adapters[index].name, kind);
  }
  throw Error(Reason::kAdapterNotFound,
              fmt::format("no adapter matches \"{}\"; {}", choice,
                          adapters.empty() ? "this machine has none" : "the adapters are " + list));
}

}  // namespace offstage::gpu
