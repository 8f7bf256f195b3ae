// Gzip, a piece at a time, so that a large answer is only ever held compressed.
#pragma once

#include <zlib.h>

#include <array>
#include <string>
#include <string_view>

namespace hindsight {

class Deflater {
 public:
  Deflater();
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;
  ~Deflater() { deflateEnd(&stream_); }

  void Add(std::string_view text) { Run(text, Z_NO_FLUSH); }
  std::string Finish();
  size_t plain_bytes() const { return stream_.total_in; }

 private:
  void Run(std::string_view text, int flush);

  z_stream stream_{};
  std::string packed_;
};

class Inflater {
 public:
  explicit Inflater(std::string packed);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::string_view Next();  // Empty at the end. Valid until the next call.
  size_t packed_bytes() const { return packed_.size(); }

 private:
  z_stream stream_{};
  std::string packed_;
  std::array<char, 1 << 16> piece_{};
};

}  // namespace hindsight
