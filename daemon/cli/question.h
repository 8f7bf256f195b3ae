// Commands that put one question to the API: of a running daemon, or of the engine over files.
#pragma once

#include <string>

#include "daemon/cli/command.h"

namespace hindsight {

struct Route;

// Named after the route, with a flag for each of its parameters.
Command QuestionCommand(const Route& route);

Flag AnswerFormatFlag(std::string& format);
absl::Status PrintAnswer(const std::string& json, const std::string& format);

}  // namespace hindsight
