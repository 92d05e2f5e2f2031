#include "tests/import/mesh_samples.h"

#include <cmath>

namespace offstage::test {

scene::Model load_one(const std::string& name, const std::string& bytes) { return load(name, {{name, bytes}}); }
std::string refuse_one(const std::string& name, const std::string& bytes) { return refusal(name, {{name, bytes}}); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

const scene::Material& material_of(const scene::Model& model, std::size_t primitive) {
  return model.materials.at(model.primitives.at(primitive).material);
}

const std::vector<uint8_t>& pixels_of(const scene::Model& model, scene::Slot slot, std::size_t primitive) {
  return model.images.at(static_cast<std::size_t>(material_of(model, primitive).texture(slot).image)).rgba;
}

std::vector<glm::vec3> corners_of(const scene::Primitive& primitive) {
  std::vector<glm::vec3> corners;
  corners.reserve(primitive.indices.size());
  for (const uint32_t index : primitive.indices) corners.push_back(primitive.shape.positions[index]);
  return corners;
}

std::vector<glm::vec3> colors_of(const scene::Model& model, std::size_t primitive) {
  const scene::Primitive& part = model.primitives.at(primitive);
  std::vector<glm::vec3> colors(part.indices.size(), glm::vec3(material_of(model, primitive).base_color));
  for (std::size_t i = 0; i < colors.size() && !part.colors.empty(); ++i) {
    colors[i] *= glm::vec3(part.colors[part.indices[i]]);
  }
  return colors;
}

glm::vec3 linear(float red, float green, float blue) {
  const auto channel = [](float level) {
    return level <= 10 ? level / 255 / 12.92F : std::pow((level / 255 + 0.055F) / 1.055F, 2.4F);
  };
  return {channel(red), channel(green), channel(blue)};
}

std::pair<double, double> area_and_unsigned_area(const scene::Primitive& primitive) {
  const std::vector<glm::vec3> corners = corners_of(primitive);
  std::pair<double, double> sums;
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    const glm::dvec3 start = corners[i];
    const double area = glm::cross(glm::dvec3(corners[i + 1]) - start, glm::dvec3(corners[i + 2]) - start).z / 2;
    sums = {sums.first + area, sums.second + std::abs(area)};
  }
  return sums;
}

}  // namespace offstage::test
