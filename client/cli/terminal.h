// What the command needs to know about where its messages go.
#pragma once

namespace offstage::cli {

// The width of standard error in columns, or 0 if it is not a terminal that can redraw a line.
int terminal_width();

}  // namespace offstage::cli
