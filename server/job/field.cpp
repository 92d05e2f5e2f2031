#include "server/job/field.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "server/job/limits.h"

namespace offstage::server {
namespace {

std::string expectation(double value, const Interval& interval) {
  if (!std::isfinite(value)) return "a finite number";
  std::string lower = fmt::format("{} {:g}", interval.open_min ? "above" : "at least", interval.min);
  const std::string upper = fmt::format("{} {:g}", interval.open_max ? "below" : "at most", interval.max);
  if (interval.max == kMaxMagnitude && value <= interval.min) return lower;
  return fmt::format("{} and {}", lower, upper);
}

template <typename Number>
Number checked(const Field& field, Number value, const Interval& interval) {
  const bool inside = (interval.open_min ? value > interval.min : value >= interval.min) &&
                      (interval.open_max ? value < interval.max : value <= interval.max);
  if (!inside) field.fail(fmt::format("is {}, but must be {}", value, expectation(value, interval)));
  return value;
}

}  // namespace

std::string Field::path() const {
  std::string path = parent_ != nullptr ? parent_->path() : "";
  if (!path.empty()) path += '.';
  path += name_;
  return index_ ? fmt::format("{}[{}]", path, *index_) : path;
}

void Field::fail(std::string_view problem, Reason reason) const {
  throw Error(reason, fmt::format("{} {}", path(), problem));
}

double Field::number(double value, const Interval& interval) const { return checked(*this, value, interval); }

float Field::number(float value, const Interval& interval) const { return checked(*this, value, interval); }

void Field::count(uint64_t count, uint64_t limit, std::string_view things) const {
  if (count > limit) fail(fmt::format("has {} {}, but the limit is {}", count, things, limit), Reason::kLimitExceeded);
}

void Field::text(std::string_view value) const { count(value.size(), kMaxNameBytes, "bytes"); }

void Field::choice(int value, int highest) const {
  if (value < 0 || value > highest) fail(fmt::format("is {}, which this server does not know", value));
}

void Field::length(int length, std::initializer_list<int> allowed, std::string_view shape) const {
  if (std::ranges::find(allowed, length) != allowed.end()) return;
  fail(fmt::format("has {} number{}, but needs {}: {}", length, length == 1 ? "" : "s",
                   fmt::join(allowed.begin(), allowed.end(), " or "), shape));
}

glm::dmat4 Field::rows(std::span<const double> list) const {
  length(static_cast<int>(list.size()), {16}, "a 4x4 matrix, row by row");
  glm::dmat4 matrix;
  for (int i = 0; i < 16; ++i) matrix[i % 4][i / 4] = parent_->item(name_, i).number(list[i]);
  for (int column = 0; column < 4; ++column) {
    const double expected = column == 3 ? 1 : 0;
    if (std::abs(matrix[column][3] - expected) > 1e-5) {
      fail(fmt::format("ends in {}, but its last row must be 0, 0, 0, 1: matrices are given row by row",
                       fmt::join(list.last(4), ", ")));
    }
    matrix[column][3] = expected;
  }
  return matrix;
}

}  // namespace offstage::server
