#include "daemon/http/gzip.h"

#include <new>
#include <utility>

namespace hindsight {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

// zlib only reads its input, though its type does not say so.
void SetInput(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
}

void SetOutput(z_stream& stream, auto& room) {
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = room.size();
}

}  // namespace

Deflater::Deflater() {
  if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
}

void Deflater::Run(std::string_view text, int flush) {
  SetInput(stream_, text);
  std::array<char, 1 << 16> piece;
  do {
    SetOutput(stream_, piece);
    deflate(&stream_, flush);
    packed_.append(piece.data(), piece.size() - stream_.avail_out);
  } while (stream_.avail_out == 0);
}

std::string Deflater::Finish() {
  Run({}, Z_FINISH);
  return std::move(packed_);
}

Inflater::Inflater(std::string packed) : packed_(std::move(packed)) {
  SetInput(stream_, packed_);
  if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
}

std::string_view Inflater::Next() {
  SetOutput(stream_, piece_);
  inflate(&stream_, Z_NO_FLUSH);
  return {piece_.data(), piece_.size() - stream_.avail_out};
}

}  // namespace hindsight
