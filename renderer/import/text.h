// Lines, words and numbers of the text formats.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace offstage::import {

// Without a byte-order mark, or the NUL and Ctrl+Z bytes that old programs end a file with.
std::string_view text_of(std::string_view bytes);

std::string_view trim(std::string_view text);

// Removes the first line or word from `text`, and returns it without the white space around it.
std::string_view take_line(std::string_view& text);
std::string_view take_word(std::string_view& text);

// Nothing unless the whole word is a number. Microsoft's "-1.#IND00" and its kin are NaN.
std::optional<double> parse_number(std::string_view word);

// What comes before any "#" comment, in a line of numbers.
std::string_view without_comment(std::string_view numbers);

// With a space for each "\ ".
std::string unescaped(std::string_view name);

}  // namespace offstage::import
