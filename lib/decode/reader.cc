#include "lib/decode/reader.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "lib/decode/record_limits.h"

namespace hindsight {

MadeReader MakeValueReader(const ReaderPlan& plan) {
#define READER_MAKER(constant, word, make) make,
  constexpr std::array kMakers = {HINDSIGHT_FORMATS(READER_MAKER)};
#undef READER_MAKER
  return kMakers[static_cast<size_t>(plan.format)](plan);
}

MadeReader MakeFormatReader(const ReaderPlan& plan) {
  ASSIGN_OR_RETURN(std::unique_ptr<Reader> reader, MakeValueReader(plan));
  return WithRecordFields(plan, std::move(reader));
}

std::optional<std::string_view> FindHeader(const Message& message, std::string_view name) {
  for (size_t place = message.headers.size(); place-- > 0;) {
    if (message.headers[place].name == name) return message.headers[place].value;
  }
  return std::nullopt;
}

absl::Status NestedTooDeeply() {
  return absl::ResourceExhaustedError(
      fmt::format("the record nests deeper than {} levels", kDeepestNesting));
}

absl::Status TooManyEvents() {
  return absl::ResourceExhaustedError(
      fmt::format("the record holds more than {} events", kMostEventsInRecord));
}

}  // namespace hindsight
