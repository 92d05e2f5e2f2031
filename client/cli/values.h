// Options' values from their text. Each function throws UsageError, saying what was expected.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace offstage::cli {

[[noreturn]] void refuse_value(std::string_view text, std::string_view expected);

[[noreturn]] void refuse_choice(std::string_view text, std::string_view choices);  // Such as "on|off".

// The parts, without the spaces around them.
std::vector<std::string> split(std::string_view text, char separator);

std::string lower_case(std::string_view text);

inline constexpr double kUnlimited = std::numeric_limits<double>::max();

// Never NaN or infinite.
double parse_number(std::string_view text, double least = -kUnlimited, double most = kUnlimited);
double parse_positive(std::string_view text);
uint32_t parse_whole(std::string_view text, uint32_t least, uint32_t most = std::numeric_limits<uint32_t>::max());

// WIDTHxHEIGHT, in pixels.
std::pair<uint32_t, uint32_t> parse_size(std::string_view text);

// Separated by commas. `form` is for the message, such as "X,Y,Z".
std::vector<double> parse_numbers(std::string_view text, std::string_view form, std::size_t least, std::size_t most);

// The index of the text, in any letter case, among choices such as "on|off".
int parse_choice(std::string_view text, std::string_view choices);

}  // namespace offstage::cli
