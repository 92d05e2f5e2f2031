#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "renderer/import/named_files.h"
#include "renderer/sandbox/protocol.h"
#include "renderer/sandbox/validate.h"
#include "renderer/scene/framing.h"
#include "tests/fuzz/memory_channel.h"
#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"

namespace offstage::test {
namespace {

// Low, so that an allocation which no limit guards stands out.
constexpr import::Limits kLimits{.decoded_bytes = 4 << 20,
                                 .vertices = 50'000,
                                 .triangles = 50'000,
                                 .image_size = 512,
                                 .pixels = 1 << 18,
                                 .nodes = 1000,
                                 .node_depth = 64,
                                 .instances = 1000,
                                 .archive_files = 100};

// Everything that the server does with a model before the GPU sees it.
void use(scene::Model imported) {
  const auto model = std::make_shared<const scene::Model>(std::move(imported));
  std::vector<scene::Object> objects{{.model = model}};
  for (uint32_t i = 0; i < model->animations.size() && i < 4; ++i) {
    objects.push_back({.model = model, .time = model->animations[i].duration * 0.4, .animation = i});
  }
  if (!model->variants.empty()) objects.back().variant = static_cast<uint32_t>(model->variants.size() - 1);
  objects.back().scene = static_cast<uint32_t>(model->scenes.size() - 1);
  try {
    const scene::Posed posed = scene::pose(objects, {.ids = scene::IdMode::kNode});
    scene::frame_camera({}, scene::still(posed.scene));
    if (!posed.cameras.empty()) scene::frame_camera({.file_camera = posed.cameras[0]}, scene::still(posed.scene));
  } catch (const Error& error) {
    if (error.reason() != Reason::kInvalidJob) throw;
  }
}

bool run_model(std::string_view input) {
  const import::Files files = split_files(input);
  for (const auto& [name, bytes] : files) import::named_files(name, bytes);
  scene::Model model;
  try {
    model = import::import_model("model", files, {.limits = kLimits, .placeholder_textures = files.size() % 2 == 1});
  } catch (const Error&) {
    return false;
  }
  sandbox::validate(model, kLimits);
  use(std::move(model));
  return true;
}

bool run_picture(std::string_view input) try {
  sandbox::validate(import::import_environment(input, kLimits), kLimits);
  return true;
} catch (const Error&) {
  return false;
}

bool run_answer(std::string_view input) {
  MemoryChannel channel;
  channel.bytes = input;
  scene::Model model;
  try {
    model = sandbox::receive_model(channel, kLimits, kLimits.decoded_bytes);
  } catch (const std::runtime_error&) {  // Error, Malformed and ChannelClosed.
    return false;
  }
  use(std::move(model));
  return true;
}

std::vector<std::string> answer_seeds() {
  MemoryChannel model;
  sandbox::send_answer(model, model_with_everything());
  MemoryChannel error;
  sandbox::send_answer(error, Error(Reason::kInvalidAsset, "damaged"));
  return {model.bytes, error.bytes};
}

void collect(nlohmann::json& value, int depth, std::vector<nlohmann::json*>& values) {
  values.push_back(&value);
  if (!value.is_structured() || depth == 0) return;
  for (nlohmann::json& part : value) collect(part, depth - 1, values);
}

void mutate_json(nlohmann::json& document, Random& random) {
  static const nlohmann::json kValues = nlohmann::json::parse(R"([0, 0, 1, 1, 2, 3, 4, 5, 6, 8, 12, -1, 255, 65536,
      2147483648, 4294967295, 4294967296, 281474976710655, 0.5, 1e-45, 1e-300, 1e19, 3.4028235e38, -3.4028235e38,
      5120, 5121, 5122, 5123, 5125, 5126, true, false, null, "", [], {}, "SCALAR", "VEC2", "VEC3", "VEC4", "MAT4",
      "STEP", "CUBICSPLINE", "translation", "rotation", "scale", "OCTAHEDRAL", "QUATERNION", "INDICES"])");
  std::vector<nlohmann::json*> values;
  collect(document, 16, values);
  nlohmann::json& value = *pick(values, random);
  const nlohmann::json other = *pick(values, random);
  const bool filled = value.is_structured() && !value.empty();
  if (filled && random() % 2 == 0) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())));
  } else if (filled && value.is_array()) {
    value.push_back(nlohmann::json(pick(value, random)));
  } else if (value.is_object() && other.is_object()) {
    value.update(other);
  } else if (value.type() == other.type()) {
    value = other;
  } else {
    value = pick(kValues, random);
  }
}

std::string mutate_model(std::string input, Random& random) {
  const std::size_t end = std::min(input.find(kNextFile), input.size());
  nlohmann::json document;
  constexpr std::size_t kFewBrackets = 1000;  // Copying and printing JSON recurse.
  if (input.starts_with('{') && random() % 4 != 0 &&
      std::ranges::count_if(input, [](char c) { return c == '[' || c == '{'; }) < std::ptrdiff_t{kFewBrackets}) {
    document = nlohmann::json::parse(input.substr(0, end), nullptr, false);
  }
  if (document.is_object()) {
    mutate_json(document, random);
    return document.dump() + input.substr(end);
  }
  if (end == input.size() || random() % 2 == 0) return mutate_bytes(std::move(input), random);
  return input.substr(0, end) + mutate_bytes(input.substr(end), random);
}

}  // namespace

std::string mutate_bytes(std::string input, Random& random) {
  // Small counts, the ends of the integers, and as floats: 1, the largest, infinity and NaN.
  constexpr std::array<uint32_t, 11> kWords{0,          1,          2,          3,          0x7FFFFFFF, 0x80000000,
                                            0xFFFFFFFF, 0x3F800000, 0x7F7FFFFF, 0x7F800000, 0x7FC00000};
  constexpr std::array kNumbers{"0", "-1", "-9", "7", "4294967295", "99999999999999999999", "1e39", "nan", "\n", " "};
  if (input.size() < sizeof(uint32_t)) return input + static_cast<char>(random());
  const std::size_t at = random() % (input.size() - 3);
  const auto kind = random() % 8;
  if (kind < 3) std::memcpy(&input[at], &pick(kWords, random), sizeof(uint32_t));
  if (kind == 3 || kind == 4) input[at] = static_cast<char>(input[at] ^ (1 << random() % 8));
  if (kind == 5) input.erase(at, random() % 16);
  if (kind > 5) input.replace(at, 1, pick(kNumbers, random));
  return input;
}

const Target kModelTarget{run_model, model_seeds, mutate_model};
const Target kPictureTarget{run_picture, picture_seeds, mutate_bytes};
const Target kAnswerTarget{run_answer, answer_seeds, mutate_bytes};

}  // namespace offstage::test
