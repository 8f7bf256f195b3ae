// The primitives that Avro and Protobuf share. Never reads past its input: after a failure every
// read yields zeros, and `ok()` stays false.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace hindsight {

constexpr int64_t FromZigzag(uint64_t bits) {
  return static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
}

class Wire {
 public:
  explicit Wire(std::string_view bytes) : rest_(bytes) {}

  uint64_t Varint() {
    uint64_t value = 0;
    for (size_t size = 0; size < 10 && size < rest_.size();) {
      const auto byte = static_cast<unsigned char>(rest_[size]);
      value |= uint64_t{byte & 0x7FU} << 7 * size++;
      if (byte < 0x80) {
        rest_.remove_prefix(size);
        return value;
      }
    }
    Fail();
    return 0;
  }
  int64_t Zigzag() { return FromZigzag(Varint()); }

  std::string_view Bytes(uint64_t size) {
    if (size > rest_.size()) {
      Fail();
      return {};
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <typename T>
  T LittleEndian() {
    T value{};
    const std::string_view bytes = Bytes(sizeof value);
    if (!bytes.empty()) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  void Fail() {
    ok_ = false;
    rest_ = {};
  }
  bool ok() const { return ok_; }
  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace hindsight
