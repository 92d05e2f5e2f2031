#include "renderer/materials/brdf_table.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/packing.hpp>
#include <numbers>

#include "common/thread_pool.h"

namespace offstage::materials {
namespace {

constexpr uint32_t kSize = 32;
constexpr int kSamples = 512;
constexpr double kPi = std::numbers::pi;

// A lattice: a fraction from 0 to 1, and the cosine and sine of an angle from 0 to pi. Lobes mirror across that range.
struct Sample {
  double fraction;
  glm::dvec2 turn;
};

std::vector<Sample> make_samples() {
  std::vector<Sample> samples;
  for (int i = 0; i < kSamples; ++i) {
    const double angle = kPi * std::fmod((i + 0.5) * std::numbers::phi, 1.0);
    samples.push_back({(i + 0.5) / kSamples, {std::cos(angle), std::sin(angle)}});
  }
  return samples;
}

glm::dvec3 direction(const glm::dvec2& turn, double z) { return {turn * std::sqrt(std::max(1 - z * z, 0.0)), z}; }

double smith_lambda(double cosine, double alpha) {
  return (std::sqrt(1 + alpha * alpha * (1 / (cosine * cosine) - 1)) - 1) / 2;
}

// The t for which mix(normal, mirror direction, t) points along `mean`. The view is in the xz plane.
double place_of(const glm::dvec3& mean, const glm::dvec3& view) {
  return -mean.x / (mean.z * view.x - mean.x * (1 - view.z));
}

// The mean cosine of the lobe that the environment is prefiltered with.
double prefiltered_mean(double roughness, const std::vector<Sample>& samples) {
  const double alpha2 = std::pow(roughness, 4);
  glm::dvec2 sum(0);
  for (const Sample& sample : samples) {
    const double cosine = std::max(2 * (1 - sample.fraction) / (1 + (alpha2 - 1) * sample.fraction) - 1, 0.0);
    sum += glm::dvec2(cosine * cosine, cosine);
  }
  return sum.x / sum.y;
}

// Samples the visible normals as spherical caps (Dupuy and Benyoub 2023).
glm::dvec4 integrate_ggx(const glm::dvec3& view, double roughness, const std::vector<Sample>& samples,
                         const std::vector<double>& prefiltered_means) {
  const double alpha = std::max(roughness * roughness, 1e-4);
  const glm::dvec3 stretch(alpha, alpha, 1);
  const glm::dvec3 stretched = glm::normalize(view * stretch);
  const double view_lambda = smith_lambda(view.z, alpha);
  glm::dvec2 split(0);
  glm::dvec3 mean(0);
  for (const Sample& sample : samples) {
    const glm::dvec3 on_cap = direction(sample.turn, 1 - sample.fraction * (1 + stretched.z));
    const glm::dvec3 half = glm::normalize((on_cap + stretched) * stretch);
    const glm::dvec3 light = glm::reflect(-view, half);
    if (light.z <= 0) continue;
    const double weight = (1 + view_lambda) / (1 + view_lambda + smith_lambda(light.z, alpha)) / kSamples;
    const double grazing = 1 - glm::dot(view, half);
    const double fresnel = grazing * grazing * grazing * grazing * grazing;
    split += weight * glm::dvec2(1 - fresnel, fresnel);
    mean += weight * glm::dvec3(light.x, 0, light.z);
  }
  // The mean says little about a narrow lobe, whose few far samples outweigh its core.
  const double trust = glm::smoothstep(0.1, 0.4, roughness);
  const double length = glm::length(mean) / (split.x + split.y);
  std::size_t row = 1;
  while (row + 1 < kSize && prefiltered_means[row] > length) ++row;
  const double between = (prefiltered_means[row - 1] - length) / (prefiltered_means[row - 1] - prefiltered_means[row]);
  const double matched = (static_cast<double>(row - 1) + std::clamp(between, 0.0, 1.0)) / (kSize - 1);
  return {split, glm::mix(1.0, place_of(mean, view), trust), glm::mix(roughness, matched, trust)};
}

// The fitted shadowing of Estevez and Kulla 2017, as KHR_materials_sheen gives it.
double sheen_lambda(double cosine, double alpha) {
  const double t = (1 - alpha) * (1 - alpha);
  const auto fit = [t](double x) {
    return glm::mix(21.5473, 25.3245, t) /
               (1 + glm::mix(3.82987, 3.32435, t) * std::pow(x, glm::mix(0.19823, 0.16801, t))) +
           glm::mix(-1.97760, -1.27393, t) * x + glm::mix(-4.32054, -4.85967, t);
  };
  return std::exp(cosine < 0.5 ? fit(cosine) : 2 * fit(0.5) - fit(1 - cosine));
}

glm::dvec4 integrate_sheen(const glm::dvec3& view, double alpha, const std::vector<Sample>& samples,
                           const std::vector<double>& sample_lambdas) {
  const double view_lambda = sheen_lambda(view.z, alpha);
  double albedo = 0;
  glm::dvec3 mean(0, 0, 1e-9);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const glm::dvec3 light = direction(samples[i].turn, samples[i].fraction);
    const double half_z = glm::normalize(view + light).z;
    const double distribution = (2 + 1 / alpha) * std::pow(1 - half_z * half_z, 0.5 / alpha);
    const double weight = distribution / (4 * view.z * (1 + view_lambda + sample_lambdas[i])) / kSamples;
    albedo += weight;
    mean += weight * light;
  }
  const glm::dvec2 lean = glm::normalize(glm::dvec2(mean.x, mean.z));
  return {std::min(albedo, 1.0), 0, lean.x / view.x, lean.y};
}

}  // namespace

scene::HalfImage make_brdf_table() {
  const std::vector<Sample> samples = make_samples();
  std::vector<double> prefiltered_means;
  prefiltered_means.reserve(kSize);
  for (uint32_t y = 0; y < kSize; ++y) prefiltered_means.push_back(prefiltered_mean(y / (kSize - 1.0), samples));

  scene::HalfImage table{
      .width = kSize, .height = 2 * kSize, .rgba = std::vector<uint16_t>(std::size_t{2} * kSize * kSize * 4)};
  const auto store = [&](std::size_t x, std::size_t y, const glm::vec4& value) {
    for (int c = 0; c < 4; ++c) table.rgba[(y * kSize + x) * 4 + c] = glm::packHalf1x16(value[c]);
  };
  parallel_for(kSize, [&](std::size_t y) {
    const double roughness = static_cast<double>(y) / (kSize - 1);
    const double sheen_alpha = std::max(roughness * roughness, 0.005);
    std::vector<double> lambdas;
    lambdas.reserve(samples.size());
    for (const Sample& sample : samples) lambdas.push_back(sheen_lambda(sample.fraction, sheen_alpha));
    for (uint32_t x = 0; x < kSize; ++x) {
      const glm::dvec3 view = direction({1, 0}, std::clamp(std::pow(x / (kSize - 1.0), 2), 0.002, 0.97));
      store(x, y, integrate_ggx(view, roughness, samples, prefiltered_means));
      store(x, kSize + y, integrate_sheen(view, sheen_alpha, samples, lambdas));
    }
  });
  return table;
}

}  // namespace offstage::materials
