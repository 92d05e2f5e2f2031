// What is fuzzed. libFuzzer (tools/fuzz) and the seeded property tests run the same targets, from the same seeds.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace offstage::test {

// Its output is the same on every system, which that of the standard distributions is not.
using Random = std::mt19937;

struct Target {
  // Whether the input was accepted. Refusing it with an Error is right too; any other exception is a fault.
  bool (*run)(std::string_view input);
  std::vector<std::string> (*seeds)();
  // One change that keeps the input's structure, so that it gets past the parser.
  std::string (*mutate)(std::string input, Random& random);
};

// A model's file, then those that it names, each after a line "--- NAME". What imports must pass the server's checks,
// and be posed and framed.
extern const Target kModelTarget;
// A picture, read as an environment.
extern const Target kPictureTarget;
// A decoder's answer. What passes the server's checks must be safe to pose and frame.
extern const Target kAnswerTarget;
// A serialised RenderJob, taken as far as its first and last frames' requests.
extern const Target kJobTarget;
// The bytes of a request, sent to an HTTP port of its own, and taken as far as a job is.
extern const Target kHttpTarget;

std::string mutate_bytes(std::string input, Random& random);

template <typename List>
auto& pick(List& list, Random& random) {
  return *std::next(list.begin(), static_cast<std::ptrdiff_t>(random() % list.size()));
}

}  // namespace offstage::test
