// The cases in named_files.json, which the Python client must pass too.
#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "client/lib/assets.h"
#include "client/lib/job_file.h"
#include "proto/sha256.h"
#include "tests/client/scratch.h"

namespace offstage::client {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Names = std::map<std::string, std::string>;

// False if this system cannot make its links.
bool make_folder(const json& test, const Scratch& scratch) {
  for (const auto& [name, text] : test["files"].get<Names>()) scratch.write(name, text);
  for (const auto& [name, text] : test.value("utf16", Names())) {
    std::string wide = "\xFF\xFE";
    for (const char letter : text) wide += {letter, '\0'};
    scratch.write(name, wide);
  }
  const fs::path folder = (scratch / test["model"].get<std::string>()).parent_path();
  for (int i = 0; i < test.value("filler", 0); ++i) std::ofstream(folder / std::to_string(i)).close();
  for (const auto& [name, target] : test.value("links", Names())) {
    std::error_code code;
    fs::create_directories((scratch / name).parent_path());
    fs::create_symlink(target, scratch / name, code);
    if (!fs::is_symlink(scratch / name)) return false;
  }
  return true;
}

TEST(NamedFiles, EachCaseSendsWhatItShould) {
  const json cases = json::parse(read_file("tests/client/named_files.json"))["cases"];
  ASSERT_FALSE(cases.empty());
  for (const json& test : cases) {
    SCOPED_TRACE(test["name"].get<std::string>());
    const Scratch scratch;
    if (!make_folder(test, scratch)) continue;
    std::vector<fs::path> readable;
    for (const std::string& folder : test.value("allow_read", std::vector<std::string>()))
      readable.push_back(scratch / folder);
    v1::RenderJob job = load_job(scratch / test["model"].get<std::string>());
    const std::string error = error_of([&] { Assets(readable).attach(job); });
    if (test.contains("refused")) {
      EXPECT_THAT(error, testing::HasSubstr(test["refused"].dump() + " leads outside"));
      continue;
    }
    ASSERT_EQ(error, "no error");
    Names sent;
    for (const auto& file : job.assets().at(job.objects(0).model()).files()) sent[file.first] = file.second.sha256();
    Names expected = test["sent"].get<Names>();
    for (auto& [name, file] : expected) file = sha256(scratch.read(file));
    EXPECT_EQ(sent, expected);
  }
}

}  // namespace
}  // namespace offstage::client
