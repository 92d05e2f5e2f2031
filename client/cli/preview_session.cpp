#include "client/cli/preview_session.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>

#include "client/cli/console.h"
#include "client/cli/file_watch.h"
#include "client/lib/job_file.h"
#include "client/lib/json.h"
#include "client/lib/preview.h"
#include "common/files.h"
#include "proto/utf8.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kLongestWait{100};

constexpr std::string_view kKeys =
    "drag: orbit   right-drag or Shift-drag: pan   scroll: zoom   R: reframe   Space: pause   F: fullscreen\n"
    "P: print the view   S: save a PNG   Left, Right: the job's other views   Q: quit";

// For a POSIX shell.
std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("#%+,-./:=@_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

// NAME.png, NAME-2.png and so on.
fs::path first_free(const fs::path& wanted) {
  fs::path path = wanted;
  std::error_code ignored;
  for (int number = 2; fs::exists(fs::symlink_status(path, ignored)); ++number) {
    path = (wanted.parent_path() / wanted.stem()) += fmt::format("-{}", number);
    path += wanted.extension();
  }
  return path;
}

class Session {
 public:
  Session(const PreviewOptions& options, fs::path input) : options_(options), input_(std::move(input)) {}

  void run() {
    load();
    note(fmt::format("previewing {} on {}", to_utf8(input_), describe(preview_->loaded().adapter())));
    if (!options_.quiet) print_notes(kKeys);
    while (preview_->is_open()) {
      if (const std::optional<v1::PreviewResponse> response = preview_->next(kLongestWait)) answer(*response);
      if (watch_.changed()) reload();
    }
    const v1::PreviewReport last = preview_->report();
    note(fmt::format("presented {}", counted(last.frames_presented(), "frame")));
    if (last.camera_moved()) note("the last view was: " + view_options(last.camera(), last.view_index(), last.step()));
  }

 private:
  void note(const std::string& text) const {
    if (!options_.quiet) print_note(text);
  }

  void follow(const fs::path& path) {
    watch_.add(path);
    files_.insert(path);
  }

  void load() {
    files_.clear();
    follow(input_);
    v1::RenderJob job = options_.job.job_for(input_);
    client::for_each_path(job, [&](const client::JobPath& named) { follow(path_from_utf8(named.path)); });
    client::Assets assets(options_.job.readable_folders());
    const std::vector<std::string> warnings = assets.attach(job);
    for (const fs::path& path : assets.paths()) follow(path);

    std::vector<bool> own_cameras;
    for (const v1::View& view : job.views()) own_cameras.push_back(view.has_camera());
    if (preview_) {
      preview_->load(std::move(job), &assets);
    } else {
      v1::PreviewSettings window = options_.window;
      window.set_title(valid_utf8(to_utf8(input_.filename())));
      preview_.emplace(options_.server.connect(), std::move(job), window, &assets);
    }
    own_cameras_ = std::move(own_cameras);
    watch_.keep_only(files_);
    for (const std::string& warning : warnings) print_warning(warning);
    for (const std::string& notice : preview_->loaded().notices()) print_warning(notice);
  }

  void reload() {
    try {
      load();
      if (preview_->is_open()) note("reloaded " + to_utf8(input_));
    } catch (const Error& error) {
      if (!preview_->is_open()) throw;
      print_error(error.what());
      note("the window keeps its last picture until the next save");
      // What mends it may be a file that is not there yet.
      for (const fs::path& path : files_) watch_.add(fs::absolute(path).parent_path());
    }
  }

  void answer(const v1::PreviewResponse& response) const {
    if (response.has_problem()) print_error(response.problem().message());
    if (response.has_picture()) save_picture(response.picture().data());
    if (response.has_kept_view()) print_view(response.kept_view());
    if (response.has_report() && options_.json) {
      print_result(fmt::format(R"({{"type":"report","report":{}}})",
                               client::to_json(response.report(), client::JsonStyle::kLine)));
    }
  }

  void save_picture(const std::string& png) const {
    const fs::path path = first_free(options_.output.empty() ? input_.stem() += "-view.png" : options_.output);
    try {
      save(path, png);
    } catch (const Error& error) {
      print_error(error.what());  // The view that the user has found is worth more than an exit status.
      return;
    }
    if (options_.json)
      print_result(fmt::format(R"({{"type":"saved","saved":{}}})", client::json_string(to_utf8(path))));
    note("saved " + to_utf8(path));
  }

  std::string view_options(const v1::Camera& camera, uint32_t view, uint32_t step) const {
    std::vector<std::string> words = camera_arguments(camera);
    words.insert(words.end(), options_.look_arguments.begin(), options_.look_arguments.end());
    const v1::PreviewLoaded& job = preview_->loaded();
    if (job.view_count() > 1 || job.frames_per_view() > 1) {
      words.push_back(fmt::format("--frames={}", (view * job.frames_per_view()) + step));
    }
    std::ranges::transform(words, words.begin(), shell_word);
    return fmt::format("{}", fmt::join(words, " "));
  }

  void print_view(const v1::KeptView& kept) const {
    const std::string line = view_options(kept.camera(), kept.view_index(), kept.step());
    print_result(options_.json ? fmt::format(R"({{"type":"view","view":{}}})", client::json_string(line)) : line);
    if (kept.view_index() < own_cameras_.size() && own_cameras_[kept.view_index()]) {
      print_warning(fmt::format("views[{}] has a camera of its own, which options do not change; replace it with:",
                                kept.view_index()));
      print_notes(client::to_json(kept.camera(), client::JsonStyle::kFile));
    }
  }

  const PreviewOptions& options_;
  fs::path input_;
  std::optional<client::Preview> preview_;
  FileWatch watch_;
  std::set<fs::path> files_;       // That the last load read, as far as it got.
  std::vector<bool> own_cameras_;  // For each view of the job on show.
};

}  // namespace

void run_preview(const PreviewOptions& options, const fs::path& input) { Session(options, input).run(); }

}  // namespace offstage::cli
