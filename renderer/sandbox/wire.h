// Values as bytes on the channel between the server and a decoder. Both are of one build, on one machine.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/sandbox/fields.h"

namespace offstage::sandbox {

// Blocking, in both directions.
class Channel {
 public:
  virtual ~Channel() = default;
  // Each returns how many bytes it moved: at least one, or 0 if the other end has gone.
  virtual std::size_t read_some(std::span<char> bytes) = 0;
  virtual std::size_t write_some(std::string_view bytes) = 0;
};

struct ChannelClosed : std::runtime_error {
  ChannelClosed() : std::runtime_error("the channel closed early") {}
};

// What a decoder sent is not what an importer makes. The message is the rule that it breaks.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Writer {
 public:
  explicit Writer(Channel& channel) : channel_(channel) {}

  // Large arrays go straight from their own memory, which is then freed unless they are const: so a model is not held
  // whole in two processes at once.
  template <typename T>
  void operator()(T& value) {
    using Bare = std::remove_const_t<T>;
    if constexpr (Plain<Bare> || std::is_enum_v<Bare> || std::same_as<Bare, bool>) {
      write({reinterpret_cast<const char*>(&value), sizeof value});
    } else if constexpr (requires { value.has_value(); }) {
      const bool present = value.has_value();
      (*this)(present);
      if (present) (*this)(*value);
    } else if constexpr (requires { value.data(); }) {
      list(value);
    } else {
      visit_fields(value, *this);
    }
  }

  void flush();

 private:
  template <typename List>
  void list(List& values) {
    const uint64_t count = values.size();
    (*this)(count);
    if constexpr (Plain<typename List::value_type>) {
      write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])});
      if constexpr (requires { values.clear(); }) List().swap(values);
    } else {
      for (auto& value : values) (*this)(value);
    }
  }

  void write(std::string_view bytes);
  void send(std::string_view bytes);

  Channel& channel_;
  std::string buffer_;
};

// Safe on any bytes. What it gives has valid types, and no more: see validate.h.
class Reader {
 public:
  // It allocates no more than `budget` bytes in all, and touches memory only as data arrives.
  Reader(Channel& channel, uint64_t budget) : channel_(channel), budget_(budget) {}

  template <typename T>
  T get() {
    T value{};
    (*this)(value);
    return value;
  }

  template <typename T>
  void operator()(T& value) {
    if constexpr (std::same_as<T, bool>) {
      const auto byte = get<uint8_t>();
      if (byte > 1) throw Malformed("a flag is 0 or 1");
      value = byte == 1;
    } else if constexpr (Plain<T> || std::is_enum_v<T>) {
      read({reinterpret_cast<char*>(&value), sizeof value});
    } else if constexpr (requires { value.has_value(); }) {
      if (get<bool>()) (*this)(value.emplace());
    } else if constexpr (requires { value.reserve(0); }) {
      list(value);
    } else if constexpr (requires { value.data(); }) {
      if (get<uint64_t>() != value.size()) throw Malformed("an array has its length");
      for (auto& element : value) (*this)(element);
    } else {
      visit_fields(value, *this);
    }
  }

 private:
  template <typename List>
  void list(List& values) {
    using Element = typename List::value_type;
    const std::size_t count = take_count(sizeof(Element));
    values.reserve(count);
    while (values.size() < count) {
      if constexpr (Plain<Element>) {
        // In steps that stay in the processor's cache between being zeroed and being filled.
        const std::size_t done = values.size();
        values.resize(std::min(count, done + (kStepBytes / sizeof(Element))));
        read({reinterpret_cast<char*>(values.data() + done), (values.size() - done) * sizeof(Element)});
      } else {
        (*this)(values.emplace_back());
      }
    }
  }

  std::size_t take_count(std::size_t element_bytes);
  void read(std::span<char> bytes);

  static constexpr std::size_t kStepBytes = std::size_t{256} << 10;

  Channel& channel_;
  uint64_t budget_;
  std::array<char, 16384> buffer_{};
  std::span<char> unread_;  // Of the buffer.
};

}  // namespace offstage::sandbox
