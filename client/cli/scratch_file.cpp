#include "client/cli/scratch_file.h"

#include <fmt/format.h>

#include <atomic>
#include <cstdio>
#include <random>

#include "common/error.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const ScratchFile*> latest = nullptr;  // A signal handler can reach nothing but globals.

}  // namespace

ScratchFile::ScratchFile() {
  std::error_code code;
  const fs::path parent = fs::temp_directory_path(code);
  const fs::path folder = parent / fmt::format("offstage-{:08x}{:08x}", std::random_device()(), std::random_device()());
  if (code || !fs::create_directory(folder, code)) {
    throw Error(Reason::kFileAccess,
                fmt::format("cannot make a temporary folder in \"{}\": {}", to_utf8(parent), code.message()));
  }
  fs::permissions(folder, fs::perms::owner_all, code);
  folder_ = to_utf8(folder);
  path_ = to_utf8(folder / "file");
  latest = this;
}

ScratchFile::~ScratchFile() {
  std::error_code ignored;
  fs::remove_all(path_from_utf8(folder_), ignored);
  const ScratchFile* self = this;
  latest.compare_exchange_strong(self, nullptr);
}

void ScratchFile::remove_latest() {
  // The other program may make the file between the two steps, but not once the folder has gone.
  const ScratchFile* file = latest;
  for (int tries = 0; file != nullptr && tries < 2; ++tries) {
    std::remove(file->path_.c_str());
    std::remove(file->folder_.c_str());
  }
}

}  // namespace offstage::cli
