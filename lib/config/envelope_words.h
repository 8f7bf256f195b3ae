#pragma once

#include <initializer_list>
#include <utility>

#include "lib/config/stream_settings.h"

namespace hindsight {

// As the key `envelope` spells them.
inline constexpr std::initializer_list<std::pair<const char*, Envelope>> kEnvelopeWords = {
    {"none", Envelope::kNone},
    {"debezium", Envelope::kDebezium},
    {"cloudevents", Envelope::kCloudEvents},
    {"kserve", Envelope::kKserve}};

}  // namespace hindsight
