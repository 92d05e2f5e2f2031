#include "client/golden/store.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "client/golden/check_file.h"
#include "common/error.h"
#include "common/files.h"

namespace offstage::golden {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWarp = "warp";

// What is compared with a golden: a case's picture, or another of its outputs.
struct Subject {
  std::string name;
  const OutputFile* output = nullptr;
  Samples samples;

  std::string title() const { return output != nullptr ? name + "." + output->name : name; }
  std::string bytes() const {
    return output != nullptr ? std::string(output->bytes) : encode_png(picture_of(samples, samples));
  }
};

fs::path golden_path(const Store& store, const std::string& key, const Subject& subject) {
  return (key.empty() ? store.folder : store.folder / "adapters" / key) /
         path_from_utf8(subject.title() + (subject.output != nullptr ? "" : ".png"));
}

Tolerance looser(const Tolerance& a, const Tolerance& b) {
  return {std::max(a.channel, b.channel), std::max(a.failing_share, b.failing_share), std::max(a.streak, b.streak),
          a.relative};
}

void note_drift(const Provenance& then, const Provenance& now, std::vector<std::string>& notes) {
  const auto note = [&](std::string_view what, const std::string& before, const std::string& after) {
    if (before.empty() || before == after) return;
    notes.push_back(
        fmt::format("the golden was made with the {} \"{}\", and this picture with \"{}\"", what, before, after));
  };
  note("adapter", then.adapter, now.adapter);
  note("driver", then.driver, now.driver);
  note("runtime", then.runtime, now.runtime);
}

void note_release(const std::string& then, const std::string& now, std::vector<std::string>& notes) {
  if (now.empty() || then == now) return;
  notes.push_back(fmt::format(
      "the golden was made by {}, and this picture by Offstage {}; shading may improve from one release to the next",
      then.empty() ? "a release that it does not record" : "Offstage " + then, now));
}

CaseResult compare_with_file(const fs::path& path, const Subject& actual, const Tolerance& tolerance) {
  CaseResult result{.name = actual.title(), .outcome = Outcome::kMissing};
  if (!fs::exists(path)) {
    result.message = fmt::format("there is no golden \"{}\"", to_utf8(path));
  } else {
    try {
      return compare_case(result.name, decode_samples(to_utf8(path), read_file(path)), actual.samples, tolerance);
    } catch (const Error& error) {
      result.outcome = Outcome::kError;
      result.message = error.what();
    }
  }
  result.actual_png = encode_png(picture_of(actual.samples, actual.samples));
  return result;
}

CaseResult check_and_update(const Store& store, const Subject& actual) {
  const bool is_picture = actual.output == nullptr;
  CheckFile file(store.folder / path_from_utf8(actual.name + ".check.json"), is_picture ? "" : actual.output->name);
  const Tolerance& usual = is_picture ? store.tolerance : actual.output->tolerance;
  const std::string key = adapter_key(store.provenance.adapter);
  const std::string set = fs::exists(golden_path(store, key, actual)) ? key : "";
  const fs::path path = golden_path(store, set, actual);
  const std::optional<Provenance> made_by = fs::exists(path) ? file.made_by(set) : std::nullopt;
  const bool foreign = set.empty() && made_by && !made_by->adapter.empty() && adapter_key(made_by->adapter) != key;
  const bool provisional = is_picture && foreign && key == kWarp && !file.has_tolerance(key);

  Tolerance tolerance = file.tolerance(key, file.tolerance("", usual));
  if (provisional) tolerance = looser(tolerance, kProvisionalWarpTolerance);
  CaseResult result = compare_with_file(path, actual, tolerance);
  if (made_by) note_drift(*made_by, store.provenance, result.notes);
  if (result.outcome == Outcome::kFailed || result.comparison.largest_difference > 0) {
    note_release(made_by ? made_by->release : "", store.provenance.release, result.notes);
  }

  const bool write = result.ok() ? store.mode == Mode::kRecordAdapter && foreign : store.mode != Mode::kCheck;
  if (write) {
    const std::string target = foreign ? key : set;
    write_file(golden_path(store, target, actual), actual.bytes());
    file.record(target, store.provenance, usual);
    const std::string before = result.outcome == Outcome::kMissing ? "" : "; before, " + result.message;
    result.message = fmt::format("wrote \"{}\"{}", to_utf8(golden_path(store, target, actual)), before);
    result.outcome = Outcome::kUpdated;
  } else if (provisional) {
    result.notes.emplace_back("WARP has no golden of its own here, so the provisional tolerance applies");
  }
  return result;
}

void leave_pictures(const fs::path& folder, CaseResult& result) {
  for (const auto& [kind, png] : {std::pair{"expected", &result.expected_png}, std::pair{"actual", &result.actual_png},
                                  std::pair{"difference", &result.difference_png}}) {
    const fs::path path = folder / path_from_utf8(fmt::format("{}.{}.png", result.name, kind));
    std::error_code ignored;
    if (result.ok() || png->empty()) {
      fs::remove(path, ignored);
      continue;
    }
    try {
      write_file(path, *png);
    } catch (const Error& error) {
      result.notes.emplace_back(error.what());
      return;
    }
  }
  if (!result.ok() && !result.actual_png.empty()) {
    result.notes.push_back(fmt::format("pictures are in \"{}\"", to_utf8(folder)));
  }
}

// It decodes the subject's output, if that is what it is.
CaseResult check_subject(const Store& store, Subject actual) {
  CaseResult result{.name = actual.title()};
  try {
    if (actual.output != nullptr) actual.samples = decode_samples(result.name, actual.output->bytes);
    result = check_and_update(store, actual);
  } catch (const std::runtime_error& error) {
    result.message = error.what();
  }
  if (!store.failures.empty()) leave_pictures(store.failures, result);
  return result;
}

}  // namespace

std::string adapter_key(std::string_view adapter_name) {
  if (adapter_name.starts_with("Microsoft Basic Render Driver")) return std::string(kWarp);
  if (adapter_name.starts_with("llvmpipe")) return "lavapipe";
  std::string key;
  int depth = 0;  // What is in brackets is a trade mark sign or a version.
  for (const unsigned char letter : adapter_name) {
    if (letter == '(') ++depth;
    if (depth == 0 && std::isalnum(letter) != 0) {
      key += static_cast<char>(std::tolower(letter));
    } else if (!key.empty() && key.back() != '-') {
      key += '-';
    }
    if (letter == ')' && depth > 0) --depth;
  }
  if (key.ends_with('-')) key.pop_back();
  return key.empty() ? "unknown" : key;
}

CaseResult check(const Store& store, const std::string& name, const Picture& actual) {
  return check_subject(store, {.name = name, .samples = samples_of(actual)});
}

CaseResult check(const Store& store, const std::string& name, const OutputFile& actual) {
  return check_subject(store, {.name = name, .output = &actual});
}

}  // namespace offstage::golden
