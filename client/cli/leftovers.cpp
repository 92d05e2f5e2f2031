#include "client/cli/leftovers.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/files.h"

namespace offstage::cli {

namespace fs = std::filesystem;

// Rising. The number may be in a folder's name.
std::vector<uint32_t> Leftovers::numbers_in(const NumberedName& name) {
  const fs::path start = path_from_utf8(name.parts.front());
  const auto [listing, is_new] = listings_.try_emplace(start.parent_path());
  std::vector<std::string>& entries = listing->second;
  std::error_code code;
  if (is_new) {
    for (fs::directory_iterator at(start.parent_path() / ".", code), end; !code && at != end; at.increment(code)) {
      entries.push_back(to_utf8(at->path().filename()));
    }
    std::ranges::sort(entries);
  }
  const std::string prefix = to_utf8(start.filename());
  const std::string after = name.parts[1].substr(0, name.parts[1].find_first_of("/\\"));
  std::vector<uint32_t> numbers;
  for (auto entry = std::ranges::lower_bound(entries, prefix); entry != entries.end() && entry->starts_with(prefix);
       ++entry) {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(entry->data() + prefix.size(), entry->data() + entry->size(), number);
    if (error == std::errc() && std::string_view(end).starts_with(after)) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

std::vector<std::string> Leftovers::beside(const OutputFiles& files, uint32_t frame_count) {
  std::vector<std::string> runs;
  for (const NumberedName& name : files.numbered_names(frame_count)) {
    std::vector<uint32_t> numbers = numbers_in(name);
    std::erase_if(numbers, [&](uint32_t number) {
      std::error_code ignored;
      return files.is_own(name, number, frame_count) || !fs::exists(name.with(number), ignored);
    });
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
      while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
      runs.push_back(to_utf8(name.with(numbers[first])));
      if (last > first) runs.back() += " to " + to_utf8(name.with(numbers[last]));
    }
  }
  return runs;
}

}  // namespace offstage::cli
