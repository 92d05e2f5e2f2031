// A frame as a sensor gives it, with what the renderer cannot draw in one picture: distortion, flow and amodal masks.
// A plain frame is one request, whose result passes through untouched.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "renderer/encode/id_regions.h"
#include "renderer/frame/request.h"
#include "renderer/frame/result.h"
#include "renderer/sensor/flow.h"
#include "renderer/sensor/lens_map.h"

namespace offstage::sensor {

struct Shot {
  frame::Request request;
  std::optional<Moment> next;    // For flow. With none, nothing moves.
  std::vector<uint32_t> masked;  // The id of each amodal mask.
  bool looks_beyond = false;     // It also measures those outside the picture, for a camera with no distortion.
};

// Of an id's silhouette, as far as one more picture to each side.
struct Extent {
  uint64_t pixels = 0;
  glm::ivec4 box{0};  // x, y, width and height.
};

struct Developed : frame::Result {
  std::map<uint32_t, encode::IdRegion> silhouettes;
  std::map<uint32_t, Extent> extents;  // Of those that may leave the picture.
};

class Capture {
 public:
  // Throws kLimitExceeded for too large a picture, or too many masks.
  Capture(Shot shot, LensMaps& lenses);

  std::span<const frame::Request> requests() const { return requests_; }
  uint64_t bytes() const;  // Of their results and its own, at most.

  // From a result for each request.
  Developed develop(std::vector<frame::Result> results) const;

 private:
  void add(const frame::Request& request);
  glm::uvec2 border() const;

  Shot shot_;
  std::shared_ptr<const LensMap> map_;
  std::vector<frame::Request> requests_;  // The picture's faces, each layer's, the wide layers, and any backdrop.
  std::size_t layers_ = 0;
  std::size_t wide_layers_ = 0;
  bool has_backdrop_ = false;
};

}  // namespace offstage::sensor
