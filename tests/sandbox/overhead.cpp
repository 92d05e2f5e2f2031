// What the child process costs: imports each model in this process and in a decoder, in turn.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <span>
#include <vector>

#include "common/files.h"
#include "renderer/import/named_files.h"
#include "renderer/sandbox/decoder.h"

namespace {

template <typename Import>
double milliseconds(Import import) {
  const auto start = std::chrono::steady_clock::now();
  const offstage::scene::Model model = import();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace offstage;
  if (argc < 2) throw std::runtime_error("usage: decoder_overhead MODEL...");
  constexpr std::size_t kRounds = 15;
  sandbox::Decoder decoder;
  for (const char* name : std::span(argv + 1, argv + argc)) {
    const std::filesystem::path path = path_from_utf8(name);
    std::map<std::string, std::string> contents{{"model", read_file(path)}};
    for (const std::string& file : import::named_files("model", contents["model"])) {
      contents[file] = read_file(path.parent_path() / path_from_utf8(file));
    }
    const import::Files files(contents.begin(), contents.end());
    std::vector<double> here;
    std::vector<double> child;
    for (std::size_t i = 0; i < kRounds; ++i) {
      here.push_back(milliseconds([&] { return import::import_model("model", files); }));
      child.push_back(milliseconds([&] { return decoder.model("model", files); }));
    }
    std::ranges::sort(here);
    std::ranges::sort(child);
    fmt::print("{}: in process {:.2f} ms (best {:.2f}), in a child {:.2f} ms (best {:.2f})\n", name, here[kRounds / 2],
               here[0], child[kRounds / 2], child[0]);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
