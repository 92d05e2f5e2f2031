// offstage render --dataset
#include <fmt/format.h>

#include <set>

#include "client/cli/console.h"
#include "client/cli/dataset_files.h"
#include "client/cli/render_batch.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

// Two datasets' files would pass for one, so each name at the top of the layout must be new.
void claim(const v1::Frame& frame, const std::filesystem::path& folder, std::set<std::filesystem::path>& claimed) {
  for (const v1::OutputData& output : frame.outputs()) {
    const std::filesystem::path top = folder / path_from_utf8(output.path().substr(0, output.path().find('/')));
    if (std::error_code unseen; claimed.insert(top).second && std::filesystem::exists(top, unseen)) {
      throw Error(
          Reason::kFileAccess,
          fmt::format("\"{}\" is already there: remove it, or write the dataset to another folder", to_utf8(top)));
    }
  }
}

}  // namespace

void render_dataset(const RenderSettings& settings, const Input& input, v1::RenderJob job) {
  constexpr std::size_t kMostWarnings = 100;
  const OutputOptions& output = settings.output;
  if (settings.resume || settings.json || settings.same_scale || output.pattern == "-")
    throw UsageError("a dataset is written whole, so it cannot go with --resume, --json, --same-scale or -o -");
  if (!output.format.empty() && output.format != "png" && output.format != "jpg" && output.format != "jpeg")
    throw UsageError("a dataset's pictures are png or jpg");
  OutputOptions formats = output;
  formats.pattern = output.format.empty() ? "" : "picture." + output.format;
  settle_outputs(job, formats);

  const client::Client client = settings.server.connect();
  client::Assets assets(settings.job.readable_folders());
  if (input.piped) assets.attach_bytes(job, to_utf8(input.path), read_standard_input());
  for (const std::string& warning : assets.attach(job)) print_warning(warning);

  const std::filesystem::path folder = path_from_utf8(output.pattern);
  DatasetFiles files([&](const std::filesystem::path& name, std::string_view bytes) {
    const Saving saving;
    write_file(folder / name, bytes);
  });
  std::set<std::filesystem::path> claimed;
  client::FrameStream stream = client.render(std::move(job), {.assets = &assets});
  std::set<std::string> warned;
  {
    ProgressBar progress(settings.quiet ? 0 : stream.started().selected_count());
    while (const std::optional<v1::Frame> frame = stream.next()) {
      claim(*frame, folder, claimed);
      files.add(*frame);
      for (const std::string& warning : frame->warnings()) {
        if (warned.size() == kMostWarnings || !warned.insert(warning).second) continue;
        progress.hide();
        print_warning(fmt::format("frame {}: {}", frame->index(), warning));
      }
      progress.advance();
    }
  }
  files.finish();
  if (!settings.quiet)
    print_note(fmt::format("Wrote a dataset of {} in {}", counted(stream.started().selected_count(), "frame"),
                           output.pattern));
}

}  // namespace offstage::cli
