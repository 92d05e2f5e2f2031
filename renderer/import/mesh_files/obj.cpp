#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/assimp.h"
#include "renderer/import/mesh_files/mesh_files.h"
#include "renderer/import/mesh_files/mtl.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

// The statements that Assimp should see, checked and counted, with plain spacing.
class PlainObj {
 public:
  PlainObj(Context& context, std::string_view text) : context_(context) {
    text_.reserve(text.size() + 1);
    std::string statement;
    while (!text.empty()) {
      statement = take_line(text);
      while (statement.ends_with('\\') && !statement.starts_with('#')) {
        statement.back() = ' ';
        statement += take_line(text);
      }
      add(statement);
    }
    if (counts_[0] == 0) throw Error(Reason::kInvalidAsset, "the OBJ file has no vertices");
    if (!any_element_) context_.spend(Resource::kTriangles, counts_[0], [] { return "the point cloud"; });
  }

  std::string_view text() const { return text_; }

 private:
  void add(std::string_view statement) {
    statement_ = statement;
    const std::string_view keyword = take_word(statement);
    const std::string_view numbers = statement.substr(0, statement.find('#'));
    if (keyword == "v") {
      context_.spend(Resource::kVertices, 1, what_);
      add_numbers(keyword, numbers, 3, counts_[0]);
    } else if (keyword == "vt") {
      add_numbers(keyword, numbers, 1, counts_[1]);
    } else if (keyword == "vn") {
      add_numbers(keyword, numbers, 3, counts_[2]);
    } else if (keyword == "f" || keyword == "l" || keyword == "p") {
      add_element(keyword, numbers);
    } else if ((keyword == "usemtl" || keyword == "o" || keyword == "g") && !trim(statement).empty()) {
      text_.append(keyword).append(" ").append(trim(statement)).append("\n");
    }
  }

  void add_numbers(std::string_view keyword, std::string_view rest, std::size_t least, uint64_t& count) {
    std::array<std::string_view, 6> words{"0", "0"};
    std::size_t found = 0;
    for (; found < words.size() && !trim(rest).empty(); ++found) {
      words[found] = take_word(rest);
      const std::optional<double> number = parse_number(words[found]);
      if (number && std::abs(*number) <= std::numeric_limits<float>::max()) continue;
      if (!number || keyword == "v") fail(fmt::format("{} is not a finite number", quote(words[found])));
      words[found] = "0";
    }
    if (found < least) fail(fmt::format("it needs {} numbers", least));
    // Six numbers are a position and a colour. Any others beyond the usual ones are weights, which nothing uses.
    const std::size_t kept = keyword == "vt" ? 2 : keyword == "v" && found == 6 ? 6 : 3;
    text_.append(keyword);
    for (std::size_t i = 0; i < kept; ++i) text_.append(" ").append(words[i]);
    text_.append("\n");
    ++count;
  }

  void add_element(std::string_view keyword, std::string_view rest) {
    uint64_t corners = 0;
    text_.append(keyword);
    for (; !trim(rest).empty(); ++corners) add_corner(take_word(rest));
    text_.append("\n");
    const uint64_t shared = keyword == "f" ? 2 : keyword == "l" ? 1 : 0;
    if (corners <= shared) fail(fmt::format("it needs {} vertices or more", shared + 1));
    context_.spend(Resource::kTriangles, corners - shared, what_);
    any_element_ = true;
  }

  // "position/coordinates/normal". Exporters leave in the last two even when they write none.
  void add_corner(std::string_view corner) {
    std::array<int64_t, 3> indices{};
    for (std::size_t part = 0; part < indices.size(); ++part) {
      const std::string_view word = corner.substr(0, corner.find('/'));
      corner.remove_prefix(std::min(word.size() + 1, corner.size()));
      if (part > 0 && (word.empty() || counts_[part] == 0)) continue;
      const double index = parse_number(word).value_or(0);
      if (!(std::abs(index) >= 1 && std::abs(index) <= static_cast<double>(counts_[part]))) {
        constexpr std::array kNames{"vertices", "texture coordinates", "normals"};
        fail(fmt::format("{} is not one of the {} {} before it", quote(word), counts_[part], kNames[part]));
      }
      indices[part] = static_cast<int64_t>(index) + (index < 0 ? static_cast<int64_t>(counts_[part]) + 1 : 0);
    }
    text_.append(" ").append(std::to_string(indices[0]));
    if (indices[1] > 0 || indices[2] > 0) text_.append("/").append(indices[1] > 0 ? std::to_string(indices[1]) : "");
    if (indices[2] > 0) text_.append("/").append(std::to_string(indices[2]));
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(Reason::kInvalidAsset, fmt::format("the line {} is wrong: {}", quote(statement_), problem));
  }

  Context& context_;
  const LazyText what_ = [this] { return fmt::format("the line {}", quote(statement_)); };
  std::string text_;
  std::string_view statement_;
  std::array<uint64_t, 3> counts_{};  // Of v, vt and vn.
  bool any_element_ = false;
};

}  // namespace

scene::Model read_obj(Context& context, std::string_view name, std::string_view bytes) {
  Geometry geometry = read_geometry("obj", PlainObj(context, without_byte_order_mark(bytes)).text());
  MaterialLibrary library(context);
  for (const std::string_view path : material_libraries(bytes)) library.add(resolve_path(name, path));
  library.supply(geometry.material_names, geometry.model);
  finish_geometry(geometry.model);
  return std::move(geometry.model);
}

}  // namespace offstage::import
