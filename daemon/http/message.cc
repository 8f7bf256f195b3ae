#include "daemon/http/message.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "daemon/http/gzip.h"
#include "lib/base/text.h"

namespace hindsight {
namespace {

std::string PercentDecoded(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const absl::string_view digits = text.substr(i + 1, 2);
    if (text[i] == '%' && std::ranges::count_if(digits, absl::ascii_isxdigit) == 2) {
      decoded += static_cast<char>(std::stoi(std::string(digits), nullptr, 16));
      i += 2;
    } else {
      decoded += text[i] == '+' ? ' ' : text[i];
    }
  }
  return decoded;
}

}  // namespace

HttpRequest HttpRequest::For(std::string_view target) {
  using Halves = std::pair<absl::string_view, absl::string_view>;
  const Halves parts = absl::StrSplit(ToAbsl(target), absl::MaxSplits('?', 1));
  HttpRequest request{.path = std::string(parts.first)};
  for (const absl::string_view item : absl::StrSplit(parts.second, '&', absl::SkipEmpty())) {
    const Halves pair = absl::StrSplit(item, absl::MaxSplits('=', 1));
    request.query.emplace(PercentDecoded(pair.first), PercentDecoded(pair.second));
  }
  return request;
}

void HttpResponse::Gzip() {
  if (!plain_bytes) {
    if (body.size() < 1024) return;
    Deflater deflater;
    deflater.Add(body);
    body = deflater.Finish();
  }
  plain_bytes.reset();
  headers.emplace_back("Content-Encoding", "gzip");
}

}  // namespace hindsight
