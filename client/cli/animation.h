// One file that is made of many frames.
#pragma once

#include <string>
#include <string_view>

namespace offstage::cli {

class Animation {
 public:
  virtual ~Animation() = default;

  virtual void add(std::string_view still) = 0;
  virtual std::string finish() = 0;
};

}  // namespace offstage::cli
