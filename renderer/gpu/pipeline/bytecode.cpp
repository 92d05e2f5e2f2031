#include "renderer/gpu/pipeline/bytecode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace offstage::gpu {
namespace {

// Positions are in words. The container starts with its name, checksum, version, size and a table of sections.
constexpr std::size_t kChecksumAt = 1;
constexpr std::size_t kVersionAt = 5;
constexpr std::size_t kSectionCountAt = 7;
constexpr uint32_t kProgramSection = 0x52444853;  // "SHDR". Microsoft's compiler names it "SHEX".

constexpr uint32_t kCustomData = 53;
constexpr uint32_t kMov = 54;
constexpr uint32_t kMaskYzw = 0xE2;  // An operand's low twelve bits.
constexpr uint32_t kSwizzleXyzw = 0xE46;
constexpr uint32_t kSwizzleYyzw = 0xE56;

constexpr uint32_t bits(uint32_t word, uint32_t first, uint32_t count) { return (word >> first) & ((1U << count) - 1); }

// The word after the register operand at `at`. An index is a number, another operand, or the sum of both.
std::size_t after_operand(std::span<const uint32_t> words, std::size_t at) {
  const uint32_t token = words[at];
  at += 1 + bits(token, 31, 1);
  for (uint32_t index = 0; index < bits(token, 20, 2); ++index) {
    const uint32_t form = bits(token, 22 + (3 * index), 3);
    if (form != 2) ++at;
    if (form >= 2) at = after_operand(words, at);
  }
  return at;
}

// Whether it changed anything.
bool mend_program(std::span<uint32_t> words) {
  bool changed = false;
  for (std::size_t at = 2; at < words.size();) {
    const uint32_t opcode = bits(words[at], 0, 11);
    if (opcode == kMov && bits(words[at + 1], 0, 12) == kMaskYzw) {
      uint32_t& source = words[after_operand(words, at + 1)];
      if (bits(source, 0, 12) == kSwizzleXyzw) {
        source += kSwizzleYyzw - kSwizzleXyzw;
        changed = true;
      }
    }
    at += opcode == kCustomData ? words[at + 1] : bits(words[at], 24, 7);
  }
  return changed;
}

// MD5's rounds (RFC 1321) with DXBC's own padding, which is why no library's MD5 gives it.
std::array<uint32_t, 4> checksum(std::span<const uint32_t> words) {
  const auto length = static_cast<uint32_t>(32 * words.size());
  std::vector<uint32_t> padded(words.begin(), words.end());
  padded.push_back(0x80);
  if (words.size() % 16 >= 14) padded.resize(((words.size() / 16) + 1) * 16);
  padded.insert(padded.begin() + static_cast<std::ptrdiff_t>(padded.size() / 16 * 16), length);
  padded.resize((padded.size() + 15) / 16 * 16);
  padded.back() = (length >> 2U) | 1U;

  constexpr std::array kTurns{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  std::array<uint32_t, 4> sum{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
  for (std::size_t block = 0; block < padded.size(); block += 16) {
    std::array state = sum;
    for (uint32_t i = 0; i < 64; ++i) {
      const auto [a, b, c, d] = state;
      const std::array mixed{(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
      const std::array word{i, (5 * i) + 1, (3 * i) + 5, 7 * i};
      const auto sine = static_cast<uint32_t>(std::ldexp(std::abs(std::sin(i + 1.0)), 32));
      const uint32_t total = a + mixed[i / 16] + sine + padded[block + (word[i / 16] % 16)];
      state = {d, b + std::rotl(total, kTurns[(i / 16 * 4) + (i % 4)]), b, c};
    }
    for (std::size_t i = 0; i < 4; ++i) sum[i] += state[i];
  }
  return sum;
}

}  // namespace

std::string mend_bytecode(std::string dxbc) {
  std::vector<uint32_t> words(dxbc.size() / 4);
  std::memcpy(words.data(), dxbc.data(), 4 * words.size());
  for (uint32_t section = 0; section < words[kSectionCountAt]; ++section) {
    const std::size_t at = words[kSectionCountAt + 1 + section] / 4;
    if (words[at] != kProgramSection || !mend_program(std::span(words).subspan(at + 2, words[at + 1] / 4))) continue;
    std::ranges::copy(checksum(std::span(words).subspan(kVersionAt)), &words[kChecksumAt]);
    std::memcpy(dxbc.data(), words.data(), 4 * words.size());
  }
  return dxbc;
}

}  // namespace offstage::gpu
