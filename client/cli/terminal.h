// What the command needs to know about where its messages go, and what may end it.
#pragma once

#include <vector>

namespace offstage::cli {

// The width of standard error in columns, or 0 if it is not a terminal that can redraw a line.
int terminal_width();

bool output_is_terminal();

// Standard input and output then leave line ends alone.
void use_binary_streams();

// Those that come from outside, can be caught, and end a program by default.
std::vector<int> ending_signals();

// A write beyond the limit on a file's size then fails as any other does, where it would end the program.
void survive_file_size_limit();

}  // namespace offstage::cli
