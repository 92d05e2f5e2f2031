// `offstage preview`, as a person uses it.
#include <fmt/format.h>

#include <cstdlib>
#include <mutex>

#include "tests/client/scratch.h"
#include "tests/present/previews_linux.h"

namespace offstage::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

// The command, while it runs.
class Running {
 public:
  explicit Running(const Words& arguments) : child_(client::executable_folder() / "offstage", arguments) {}
  ~Running() { kill(); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  void kill() { child_.kill(); }

  std::string output() const {
    const std::lock_guard lock(mutex_);
    return output_;
  }

  // Waits for the next line that has these words, after the last that this gave.
  std::string line_with(const std::string& words) {
    std::string text;
    std::size_t end = 0;
    const auto printed = [&] {
      text = output();
      end = text.find('\n', text.find(words, taken_));
      return end != std::string::npos;
    };
    if (!eventually(printed)) throw std::runtime_error(fmt::format("no line has \"{}\" in:\n{}", words, text));
    const std::size_t start = text.rfind('\n', end - 1) + 1;
    taken_ = end;
    return text.substr(start, end - start);
  }

  std::string wait() {
    reader_.join();
    return child_.wait();
  }

 private:
  client::ChildProcess child_;
  mutable std::mutex mutex_;
  std::string output_;
  std::size_t taken_ = 0;
  std::jthread reader_{[this] {
    for (std::string more; !(more = child_.read()).empty();) {
      const std::lock_guard lock(mutex_);
      output_ += more;
    }
  }};
};

std::string triangle(const std::string& top) { return "v -1 0 0\nv 1 0 0\nv " + top + " 0\nf 1 2 3\n"; }

class Command : public testing::Test {
 protected:
  Command() { std::filesystem::current_path(scratch.folder()); }
  ~Command() override { std::filesystem::current_path(source); }

  Words shared(Words arguments) const {
    arguments.insert(arguments.end(), {"--server=" + server, "--token-file=" + token_file});
    return arguments;
  }

  // Through a shell, as a user would paste the options.
  golden::Picture render(const std::string& arguments) const {
    const std::string command = fmt::format("\"$0\" render -q --server={} --token-file='{}' -o out/picture.png {}",
                                            server, token_file, arguments);
    std::filesystem::remove_all("out");
    client::ChildProcess shell("/bin/sh", {"-c", command, client::executable_folder() / "offstage"});
    const std::string output = shell.read();
    EXPECT_EQ(shell.wait(), "exit status 0") << output;
    std::filesystem::remove("out/.offstage-journal");
    return golden::decode_picture("picture", read_file(*std::filesystem::directory_iterator("out")));
  }

  const std::string server = desktop_server().address();
  const std::filesystem::path source = std::filesystem::current_path();
  Scratch scratch;
  const std::string token_file = to_utf8(scratch.write("token", desktop_server().token()));
};

TEST_F(Command, APrintedViewAndASavedPictureAreWhatTheWindowShows) {
  scratch.write("scène 1.json", kJobText);
  scratch.write("scène 1-view.png", "somebody's own");
  std::filesystem::create_directory("it's here");
  Running preview(shared({"preview", "scène 1.json", "--eye=3,2,4", "--exposure", "-1", "--allow-read", "it's here"}));
  const DesktopWindow window("^Offstage:.sc");
  const golden::Picture first = render("'scène 1.json' --eye=3,2,4 --exposure=-1");
  EXPECT_TRUE(shows(window, first));

  window.drag(1, 21, -9);
  window.scroll_up(2);
  window.press("p");
  const std::string options = preview.line_with("--orbit=");
  EXPECT_THAT(options, testing::StartsWith("--size=96x64 --orbit="));
  const golden::Picture found = render("'scène 1.json' " + options);
  EXPECT_TRUE(nearly_shows(window, found));
  EXPECT_NE(found.rgba, first.rgba);

  window.press("s");
  EXPECT_EQ(preview.line_with("saved"), "saved scène 1-view-2.png");
  EXPECT_TRUE(shows(window, golden::decode_picture("saved", scratch.read("scène 1-view-2.png"))));
  EXPECT_EQ(scratch.read("scène 1-view.png"), "somebody's own");

  window.press("alt+F4");
  EXPECT_EQ(preview.wait(), "exit status 0");
  EXPECT_THAT(preview.output(), HasSubstr("the last view was: " + options));
}

TEST_F(Command, APrintedViewOfATurntableNamesItsFrame) {
  scratch.write("turn.json", kJobText);
  Running preview(shared({"preview", "turn.json", "--turntable=1000", "--json"}));
  const DesktopWindow window("^Offstage:.turn");
  for (int report = 0; report < 5; ++report) preview.line_with(R"({"type":"report","report":{"frames_presented":)");
  window.press("space p");
  const std::string start = R"({"type":"view","view":")";
  const std::string line = preview.line_with(start);
  EXPECT_THAT(line, testing::ContainsRegex("--turntable=1000 --frames=[1-9]"));
  EXPECT_TRUE(nearly_shows(window, render("turn.json " + line.substr(start.size(), line.size() - start.size() - 2))));
}

TEST_F(Command, SavingReloadsAndABrokenSaveKeepsThePicture) {
  const auto job = [](const std::string& model, const std::string& background) {
    return fmt::format(R"({{"objects": [{{"model": "{}"}}], "look": {{"background": "{}"}}}})", model, background);
  };
  scratch.write("sail.obj", triangle("0 1"));
  scratch.write("boat.json", job("sail.obj", "#000040"));
  Running preview(shared({"preview", "boat.json", "--size=64x64"}));
  const DesktopWindow window("^Offstage:.boat");
  golden::Picture last;
  const auto shows_a_new_picture = [&] {
    const golden::Picture expected = render("boat.json --size=64x64");
    EXPECT_NE(expected.rgba, std::exchange(last, expected).rgba);
    return shows(window, expected);
  };
  EXPECT_TRUE(shows_a_new_picture());

  scratch.write("sail.obj", triangle("1 2"));
  EXPECT_TRUE(shows_a_new_picture());
  scratch.write("boat.json", job("sail.obj", "#004000"));
  EXPECT_TRUE(shows_a_new_picture());

  scratch.write("sail.obj", "v 0 0 0\nf 1 2 9\n");
  EXPECT_THAT(preview.line_with("error"), HasSubstr("sail.obj"));
  scratch.write("boat.json", "{\"objects\": [");
  preview.line_with("error: boat.json");
  scratch.write("boat.json", job("jib.obj", "#004000"));
  preview.line_with("jib.obj");
  EXPECT_TRUE(shows(window, last));

  scratch.write("jib.obj", triangle("-1 1"));
  EXPECT_TRUE(shows_a_new_picture());
  window.press("q");
  EXPECT_EQ(preview.wait(), "exit status 0");
}

TEST_F(Command, LosingTheClientClosesTheWindow) {
  scratch.write("lost.json", kJobText);
  Running preview(shared({"preview", "lost.json"}));
  preview.line_with("previewing");
  EXPECT_TRUE(window_exists("^Offstage:.lost"));
  preview.kill();
  EXPECT_TRUE(eventually([] { return !window_exists("^Offstage:.lost"); }));
}

TEST_F(Command, StartsItsOwnServerAndClosesInTime) {
  Words arguments = server_arguments();
  arguments.insert(arguments.begin(),
                   {"preview", to_utf8(source / "examples/gallery/sprout.glb"), "--size=64x64", "--seconds=0.2",
                    "--fullscreen", "--stretch", "--buffers=2", "--swap-effect=sequential", "--tearing", "--json"});
  Running preview(arguments);
  EXPECT_EQ(preview.wait(), "exit status 0") << preview.output();
  EXPECT_THAT(preview.output(), HasSubstr(R"("fullscreen":true,"paused":false,"tearing":true)"));
  EXPECT_THAT(preview.output(), HasSubstr(R"("peak_frames_in_flight":1)"));

  unsetenv("DISPLAY");
  Running headless(arguments);
  use_test_desktop();
  EXPECT_EQ(headless.wait(), "exit status 1");
  EXPECT_THAT(headless.output(), HasSubstr("no display"));
}

TEST_F(Command, BadInputIsRefusedWithItsCause) {
  scratch.write("good.json", kJobText);
  scratch.write("cut.glb", "glTF");
  const auto refuses = [&](Words arguments, int status, const std::string& words) {
    arguments.insert(arguments.begin(), "preview");
    Running preview(shared(arguments));
    EXPECT_EQ(preview.wait(), fmt::format("exit status {}", status)) << words;
    EXPECT_THAT(preview.output(), HasSubstr(words));
  };
  refuses({"absent.glb"}, 1, "absent.glb");
  refuses({"cut.glb"}, 1, "cut.glb");
  refuses({"good.json", "--view=3"}, 1, "last view is 0");
  refuses({"."}, 2, "one model or job file");
  refuses({"good.json", "--rotate=45"}, 2, "--rotate");
  refuses({"good.json", "--window=0x10"}, 2, "--window");
  refuses({"good.json", "--seconds=-1"}, 2, "--seconds");
  refuses({"good.json", "--frames-in-flight=4"}, 2, "only 3 buffers");
  refuses({"good.json", "-o", "view.jpg"}, 2, "a .png file");
}

}  // namespace
}  // namespace offstage::test
