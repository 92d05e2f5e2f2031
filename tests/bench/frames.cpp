// offstage-bench: warm frames a second through a real server, and the PNG encoder against stock stb.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "client/lib/client.h"
#include "common/files.h"
#include "tests/bench/stock_png.h"

namespace offstage::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint32_t kWarmUpFrames = 8;

struct Options {
  std::string model = "examples/showroom.glb";
  std::string environment = "studio";
  uint32_t size = 1024;
  double seconds = 3;
  uint32_t repeats = 3;
  std::string adapter = "auto";
  std::string server;
  std::string picture;
};

// One job, from the call to the client's receipt of its last frame.
struct Run {
  double seconds = 0;
  std::vector<v1::Statistics> frames;
  uint64_t bytes = 0;

  double rate() const { return static_cast<double>(frames.size()) / seconds; }

  double mean(double (v1::Statistics::*stage)() const) const {
    double sum = 0;
    for (const v1::Statistics& frame : frames) sum += (frame.*stage)();
    return sum / static_cast<double>(frames.size());
  }
};

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

class Benchmark {
 public:
  explicit Benchmark(const Options& options)
      : options_(options),
        client_(options.server.empty() ? client::Client::local({.arguments = {"--adapter=" + options.adapter}})
                                       : client::Client(options.server)) {
    job_.add_objects()->set_model(options.model);
    job_.mutable_environment()->set_image(options.environment);
    job_.mutable_camera()->set_width(options.size);
    job_.mutable_camera()->set_height(options.size);
    job_.mutable_look()->set_msaa(4);
    job_.add_outputs();
    assets_.attach(job_);
  }

  void run() {
    const v1::ServerInfo info = client_.info();
    fmt::print("{} in {}, {}x{}, 4x MSAA, turning\n{} ({}), {}, {} cores\n\n", options_.model, options_.environment,
               options_.size, options_.size, info.adapter().name(), info.adapter().driver(), info.runtime(),
               std::thread::hardware_concurrency());
    const std::string array = first_frame();

    fmt::print("{:26}{:>9}{:>16} |{:>7}{:>8}{:>8}{:>9}{:>8} |{:>9}{:>13}\n", "", "frames/s", "range", "pose", "record",
               "direct", "compute", "encode", "kB/frame", "allocations");
    measure("PNG, ambient occlusion on", v1::Output::PNG, true);
    measure("PNG, ambient occlusion off", v1::Output::PNG, false);
    measure("raw, ambient occlusion on", v1::Output::NPY, true);
    measure("raw, ambient occlusion off", v1::Output::NPY, false);
    fmt::print(
        "\nEach row is the median of {} jobs, gRPC included. The server's stages are in milliseconds a frame, and "
        "overlap.\nAllocations are the GPU resources and pipelines made during that job.\n\n",
        options_.repeats);
    compare_encoders(array);
  }

 private:
  // As a NumPy array. An empty picture would be fast, and prove nothing.
  std::string first_frame() const {
    v1::RenderJob job = job_;
    job.add_outputs()->set_format(v1::Output::NPY);
    const v1::Frame frame = client_.render(job, {.assets = &assets_}).next().value_or(v1::Frame());
    for (const std::string& warning : frame.warnings()) {
      if (warning.starts_with("the picture is empty")) throw Error(Reason::kInvalidJob, warning);
    }
    if (!options_.picture.empty()) write_file(path_from_utf8(options_.picture), frame.outputs(0).data());
    return frame.outputs(1).data();
  }

  Run render(uint32_t frames) {
    job_.set_turntable(frames);
    Run run;
    const Clock::time_point start = Clock::now();
    client::FrameStream stream = client_.render(job_, {.assets = &assets_});
    while (const std::optional<v1::Frame> frame = stream.next()) {
      run.frames.push_back(frame->statistics());
      run.bytes += frame->outputs(0).data().size();
    }
    run.seconds = seconds_since(start);
    return run;
  }

  void measure(std::string_view name, v1::Output::Format format, bool ambient_occlusion) {
    job_.mutable_outputs(0)->set_format(format);
    job_.mutable_look()->set_ambient_occlusion(ambient_occlusion);
    // Warms up with ever longer jobs, until one says how many frames fill the time.
    render(kWarmUpFrames);
    uint32_t frames = kWarmUpFrames;
    Run trial = render(frames);
    while (trial.seconds < options_.seconds / 4) trial = render(frames *= 4);
    frames = std::max(kWarmUpFrames, static_cast<uint32_t>(trial.rate() * options_.seconds));

    std::vector<Run> runs(options_.repeats);
    for (Run& run : runs) run = render(frames);
    std::ranges::sort(runs, {}, &Run::rate);
    const Run& run = runs[runs.size() / 2];
    uint32_t allocations = 0;
    for (const v1::Statistics& frame : run.frames) allocations += frame.gpu_allocations() + frame.pipelines_built();

    using v1::Statistics;
    fmt::print("{:26}{:9.1f}{:>16} |{:7.2f}{:8.2f}{:8.2f}{:9.2f}{:8.2f} |{:9}{:13}\n", name, run.rate(),
               fmt::format("{:.1f} to {:.1f}", runs.front().rate(), runs.back().rate()), run.mean(&Statistics::pose_ms),
               run.mean(&Statistics::record_ms), run.mean(&Statistics::direct_ms), run.mean(&Statistics::compute_ms),
               run.mean(&Statistics::encode_ms), run.bytes / frames / 1000, allocations);
    std::fflush(stdout);
  }

  // The two take turns, so that a change in the machine's load reaches both, and each keeps its best time.
  void compare_encoders(const std::string& array) const {
    const std::size_t bytes = std::size_t{4} * options_.size * options_.size;
    const std::vector<uint8_t> rgba(array.end() - static_cast<std::ptrdiff_t>(bytes), array.end());
    const encode::Pixels<uint8_t> pixels{options_.size, options_.size, 4, rgba};
    struct Encoder {
      const char* name;
      std::string (*encode)(const encode::Pixels<uint8_t>&);
      double best = 1e9;
      std::size_t size = 0;
    };
    std::array<Encoder, 2> encoders{{{"stock stb", stock_png}, {"Offstage", encode::png}}};
    for (uint32_t round = 0; round < 3 * options_.repeats; ++round) {
      for (Encoder& encoder : encoders) {
        const Clock::time_point start = Clock::now();
        encoder.size = encoder.encode(pixels).size();
        encoder.best = std::min(encoder.best, seconds_since(start));
      }
    }
    for (const Encoder& encoder : encoders) {
      fmt::print("PNG on one core, {:9}{:8.1f} ms{:7} kB\n", encoder.name, 1000 * encoder.best, encoder.size / 1000);
    }
    fmt::print("Offstage encodes {:.1f} times as fast as stock stb.\n", encoders[0].best / encoders[1].best);
  }

  Options options_;
  client::Client client_;
  client::Assets assets_;
  v1::RenderJob job_;
};

}  // namespace
}  // namespace offstage::bench

int main(int argc, char** argv) try {
  offstage::bench::Options options;
  if (const char* corpus = std::getenv("OFFSTAGE_CORPUS")) {
    options.model = std::string(corpus) + "/models/WaterBottle/glTF/WaterBottle.gltf";
    options.environment = std::string(corpus) + "/environments/lightroom_14b.hdr";
  }
  CLI::App app("Measures warm frames a second through a server, and PNG encoding against stock stb.", "offstage-bench");
  app.option_defaults()->always_capture_default();
  app.add_option("model", options.model, "With OFFSTAGE_CORPUS set, the default is its WaterBottle");
  app.add_option("--environment", options.environment, "A file, or studio");
  app.add_option("--size", options.size, "Pixels a side");
  app.add_option("--seconds", options.seconds, "Of each job")->check(CLI::PositiveNumber);
  app.add_option("--repeats", options.repeats, "Jobs for each figure")->check(CLI::PositiveNumber);
  app.add_option("--adapter", options.adapter, "For the private server");
  app.add_option("--server", options.server, "HOST:PORT, in place of the offstage-server beside this program");
  app.add_option("--picture", options.picture, "Saves the first frame as a PNG");
  CLI11_PARSE(app, argc, argv);
  offstage::bench::Benchmark(options).run();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "offstage-bench: %s\n", error.what());
  return 1;
}
