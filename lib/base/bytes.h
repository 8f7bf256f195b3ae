// The encoding of everything that is stored or sent between instances.
//
// A type lists its members once, and that list both writes and reads it:
//
//   static void Members(auto& self, auto& archive) { archive(self.time, self.names); }
//
// Integers are varints (zigzag when signed), doubles 8 little-endian bytes, and containers a count
// and then their items. Changing a stored type's list changes the format of the state.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include "lib/base/status.h"
#include "lib/base/time.h"

namespace hindsight {

static_assert(std::endian::native == std::endian::little);

using Int128 = __int128_t;
using Uint128 = __uint128_t;

// Wraps a value, such as a hash, that a varint would only lengthen.
template <typename T>
struct Verbatim {
  T& value;
};
template <typename T>
Verbatim(T&) -> Verbatim<T>;

class ByteWriter {
 public:
  static constexpr bool kReads = false;

  void operator()(const auto&... values) { (Put(values), ...); }

  std::string_view bytes() const { return {buffer_.data(), size_}; }
  void Clear() { size_ = 0; }

 private:
  char* Room(size_t size) {
    if (buffer_.size() < size_ + size) buffer_.resize(2 * (size_ + size));
    return buffer_.data() + size_;
  }
  void PutBytes(const void* data, size_t size) {
    std::copy_n(static_cast<const char*>(data), size, Room(size));
    size_ += size;
  }
  void PutVarint(auto value) {
    char* out = Room(2 * sizeof value);
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out++ = static_cast<char>(value);
    size_ = out - buffer_.data();
  }

  template <typename T>
  void Put(const Verbatim<T>& verbatim) {
    PutBytes(&verbatim.value, sizeof(T));
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <typename A, typename B>
  void Put(const std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  void Put(Int128 value) {
    PutVarint(static_cast<Uint128>(value) << 1 ^ static_cast<Uint128>(value >> 127));
  }
  void Put(double value) { Put(Verbatim{value}); }
  void Put(Duration span) { Put(span.count()); }
  void Put(Time time) { Put(ToMillis(time)); }

  template <typename T>
  void Put(const T& value) {
    if constexpr (requires { T::Members(value, *this); }) {
      T::Members(value, *this);
    } else if constexpr (std::signed_integral<T>) {
      PutVarint(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(int64_t{value} >> 63));
    } else if constexpr (std::unsigned_integral<T> || std::is_enum_v<T>) {
      PutVarint(static_cast<uint64_t>(value));
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      Put(value.size());
      PutBytes(value.data(), value.size());
    } else {
      Put(std::ranges::size(value));
      for (const auto& item : value) Put(item);
    }
  }

  std::string buffer_;
  size_t size_ = 0;
};

// Never reads past its input. After a failure every read yields zeros and `ok()` stays false.
class ByteReader {
 public:
  static constexpr bool kReads = true;

  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&&... values) { (Get(values), ...); }

  // For a type's own checks of what it has read.
  void Require(bool condition) {
    if (condition) return;
    ok_ = false;
    rest_ = {};
  }
  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }

  // A count of items that take at least a byte each, so that damage cannot ask for a vast buffer.
  size_t GetCount() {
    const auto count = GetVarint<uint64_t>();
    Require(count <= rest_.size());
    return ok_ ? count : 0;
  }

 private:
  template <typename T>
  T GetVarint() {
    T value = 0;
    for (size_t shift = 0; shift < 8 * sizeof(T) && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= static_cast<T>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    Require(false);
    return 0;
  }
  template <typename T>
  T GetZigzag() {
    const T value = GetVarint<T>();
    return value >> 1 ^ -(value & 1);
  }

  template <typename T>
  void Get(Verbatim<T>& verbatim) {
    Require(sizeof(T) <= rest_.size());
    verbatim.value = T{};
    if (!ok_) return;
    std::memcpy(&verbatim.value, rest_.data(), sizeof(T));
    rest_.remove_prefix(sizeof(T));
  }
  template <typename T>
  void Get(std::optional<T>& value) {
    value.reset();
    if (GetVarint<uint64_t>() != 0) Get(value.emplace());
  }
  template <typename A, typename B>
  void Get(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }
  void Get(Int128& value) { value = static_cast<Int128>(GetZigzag<Uint128>()); }
  void Get(double& value) { (*this)(Verbatim{value}); }
  void Get(Duration& span) { span = Duration(static_cast<int64_t>(GetZigzag<uint64_t>())); }
  void Get(Time& time) { time = FromMillis(static_cast<int64_t>(GetZigzag<uint64_t>())); }

  template <typename T>
  void Get(T& value) {
    if constexpr (requires { T::Members(value, *this); }) {
      T::Members(value, *this);
    } else if constexpr (std::signed_integral<T>) {
      value = static_cast<T>(GetZigzag<uint64_t>());
    } else if constexpr (std::unsigned_integral<T> || std::is_enum_v<T>) {
      value = static_cast<T>(GetVarint<uint64_t>());
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      const size_t size = GetCount();
      value = rest_.substr(0, size);
      rest_.remove_prefix(size);
    } else if constexpr (requires { typename T::mapped_type; }) {
      value.clear();
      for (size_t left = GetCount(); left > 0; --left) {
        typename T::key_type key{};
        Get(key);
        Get(value[key]);
      }
    } else {
      const size_t count = GetCount();
      if constexpr (requires { value.resize(count); }) value.resize(count);
      Require(count == std::ranges::size(value));
      for (auto& item : value) Get(item);
    }
  }

  std::string_view rest_;
  bool ok_ = true;
};

std::string ToBytes(const auto& value) {
  ByteWriter writer;
  writer(value);
  return std::string(writer.bytes());
}

absl::Status FromBytes(std::string_view bytes, auto& value) {
  ByteReader reader(bytes);
  reader(value);
  if (reader.ok() && reader.done()) return absl::OkStatus();
  return absl::DataLossError("a stored value is damaged");
}

}  // namespace hindsight
