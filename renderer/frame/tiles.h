// Cuts a large picture into tiles, so that its samples are never all in memory.
#pragma once

#include <deque>
#include <vector>

#include "renderer/draw/pass_context.h"

namespace offstage::frame {

// It owns the contexts that record functions refer to.
class Tiles {
 public:
  // With `split` false, or a small picture, the one tile is the whole.
  Tiles(const passes::PassContext& whole, bool split);

  const passes::PassContext& whole() const { return whole_; }
  bool split() const { return !tiles_.empty(); }
  std::vector<const passes::PassContext*> all() const;  // But for those in which nothing can show.

  // Of a picture that is split: the whole, at a size that fits in memory, for bloom, which looks anywhere.
  const passes::PassContext& overview() const { return overview_; }

 private:
  const passes::PassContext whole_;
  const passes::PassContext overview_;
  std::deque<passes::PassContext> tiles_;
};

}  // namespace offstage::frame
