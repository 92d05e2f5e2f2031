// libFuzzer's entry points, for the target that OFFSTAGE_FUZZ_TARGET names.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "common/files.h"
#include "tests/fuzz/targets.h"

namespace {

const offstage::test::Target& target() { return offstage::test::OFFSTAGE_FUZZ_TARGET; }

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(uint8_t* data, std::size_t size, std::size_t most);

// With OFFSTAGE_FUZZ_SEEDS set, it only writes its seeds to that folder.
int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* folder = std::getenv("OFFSTAGE_FUZZ_SEEDS");
  if (folder == nullptr) return 0;
  int number = 0;
  for (const std::string& seed : target().seeds()) {
    offstage::write_file(fmt::format("{}/seed-{}", folder, number++), seed);
  }
  std::_Exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, std::size_t size) {
  target().run({reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  offstage::test::Random random(seed);
  if (random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  char* bytes = reinterpret_cast<char*>(data);
  return target().mutate({bytes, size}, random).copy(bytes, most);
}
}
