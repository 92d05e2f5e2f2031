// A place in a job, and checks of the value there. Each failure names the place, the value and what was expected.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/error.h"
#include "renderer/scene/math.h"

namespace offstage::server {

// Beyond any scene, and small enough that squares and products stay finite in a float.
inline constexpr double kMaxMagnitude = 1e15;

struct Interval {
  double min = -kMaxMagnitude;
  double max = kMaxMagnitude;
  bool open_min = false;
  bool open_max = false;
};
inline constexpr Interval kUnit{.min = 0, .max = 1};
inline constexpr Interval kNotNegative{.min = 0};
inline constexpr Interval kPositive{.min = 0, .open_min = true};

// A field refers to its parent, which must outlive it. Its path is spelt out only on failure.
class Field {
 public:
  Field() = default;  // The job itself.

  Field operator/(std::string_view name) const { return {this, name, std::nullopt}; }
  Field item(std::string_view name, std::size_t index) const { return {this, name, index}; }

  // Such as "views[2].camera.fov".
  std::string path() const;

  // The problem follows the path: "is 0, but ...".
  [[noreturn]] void fail(std::string_view problem, Reason reason = Reason::kInvalidJob) const;

  double number(double value, const Interval& interval = {}) const;
  float number(float value, const Interval& interval = {}) const;
  void count(uint64_t count, uint64_t limit, std::string_view things) const;
  void text(std::string_view value) const;
  void choice(int value, int highest) const;

  // A protobuf list of one of the given lengths. `shape` says what it should hold. Of a list of 1, 3 or 4, the result
  // is (a, a, a, 1), (a, b, c, 1) or (a, b, c, d).
  template <typename List>
  glm::dvec4 numbers(const List& list, std::initializer_list<int> lengths, std::string_view shape,
                     const Interval& interval = {}) const {
    length(list.size(), lengths, shape);
    glm::dvec4 result(list[0], list[0], list[0], 1);
    for (int i = 0; i < list.size(); ++i) result[i] = parent_->item(name_, i).number(list[i], interval);
    return result;
  }

  template <typename List>
  glm::dvec3 vector(const List& list) const {
    return numbers(list, {3}, "x, y and z");
  }

  // The vector at unit length. `problem` is for one that has none.
  glm::dvec3 direction(const glm::dvec3& vector,
                       std::string_view problem = "is 0, 0, 0, but must be a direction") const {
    if (!(glm::length(vector) > 0)) fail(problem);
    return glm::normalize(vector);
  }

  // Sixteen numbers, row by row, whose last row is 0, 0, 0, 1.
  template <typename List>
  glm::dmat4 matrix(const List& list) const {
    return rows({list.data(), static_cast<std::size_t>(list.size())});
  }

  // Runs `body`, putting this path before the message of any Error.
  template <typename Body>
  decltype(auto) within(Body body) const {
    try {
      return body();
    } catch (const Error& error) {
      if (parent_ == nullptr) throw;
      throw Error(error.reason(), path() + ": " + error.what());
    }
  }

 private:
  Field(const Field* parent, std::string_view name, std::optional<std::size_t> index)
      : parent_(parent), name_(name), index_(index) {}

  glm::dmat4 rows(std::span<const double> list) const;
  void length(int length, std::initializer_list<int> allowed, std::string_view shape) const;

  const Field* parent_ = nullptr;
  std::string_view name_;
  std::optional<std::size_t> index_;
};

}  // namespace offstage::server
