// A decoder's own end on Windows, where the server has confined it before it starts.
#include <cstdlib>
#include <new>

#include "common/handle_windows.h"
#include "renderer/sandbox/process.h"

namespace offstage::sandbox {
namespace {

constexpr std::size_t kStepBytes = std::size_t{1} << 20;

struct OwnChannel final : Channel {
  std::size_t read_some(std::span<char> bytes) override {
    DWORD size = 0;
    const auto most = static_cast<DWORD>(std::min(bytes.size(), kStepBytes));
    ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes.data(), most, &size, nullptr);
    return size;
  }

  std::size_t write_some(std::string_view bytes) override {
    DWORD size = 0;
    const auto most = static_cast<DWORD>(std::min(bytes.size(), kStepBytes));
    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes.data(), most, &size, nullptr);
    return size;
  }
};

}  // namespace

int run_decoder(const std::function<void(Channel&)>& serve) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  // At once, since some libraries would catch std::bad_alloc and call the file damaged.
  std::set_new_handler([] { std::_Exit(kOutOfMemoryStatus); });
  try {
    OwnChannel channel;
    serve(channel);
    return 0;
  } catch (...) {
    return 1;
  }
}

}  // namespace offstage::sandbox
