// Runs the real programs, in checked mode on the software adapter.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <string>
#include <vector>

#include "client/golden/picture.h"
#include "client/lib/local_server.h"
#include "tests/client/scratch.h"

namespace offstage {

using Words = std::vector<std::string>;
using Rgba = std::array<int, 4>;

// Arguments for a server, or for a command that starts its own. They name a cache folder that belongs to the tests.
Words server_arguments();

// One for all the tests.
const client::LocalServer& shared_server();

struct Ran {
  int status = -1;
  std::string output;  // Standard output and error together.

  Words lines_starting(std::string_view start) const;
};

Ran run_offstage(const Words& arguments);

// Each test works in an empty folder of its own.
class CommandTest : public testing::Test {
 protected:
  CommandTest() { std::filesystem::current_path(scratch.folder()); }
  ~CommandTest() override { std::filesystem::current_path(source); }

  // Through the shared server.
  static Ran offstage(Words arguments);
  // At 16x16, seen from the front with no tone map, unless the arguments say otherwise.
  static Ran render(const Words& arguments);

  // An unlit square metre facing +Z, as STEM.gltf with STEM.bin and a texture of one colour, STEM.png.
  void write_square(const std::string& stem, const Rgba& color = {255, 0, 0, 255}) const;

  golden::Picture picture(const std::string& name) const { return golden::decode_picture(name, scratch.read(name)); }
  Words files_in(const std::string& folder) const;  // But for the journal that --resume reads.

  const std::filesystem::path source = std::filesystem::current_path();
  Scratch scratch;
};

Rgba pixel(const golden::Picture& picture, uint32_t x, uint32_t y);

}  // namespace offstage
