#include "daemon/cli/question.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>

#include "daemon/ask/ask_daemon.h"
#include "daemon/cli/file_flags.h"
#include "daemon/files/load_settings.h"
#include "lib/report/api.h"
#include "lib/report/routes/route.h"
#include "lib/report/writers/outline.h"

namespace hindsight {
namespace {

struct QuestionOptions {
  FileFlags files;
  std::string url;
  std::map<std::string, std::string> parameters;
  std::string format = "text";
};

absl::StatusOr<ApiResponse> AskFiles(const FileFlags& files, const Route& route, Query query) {
  ASSIGN_OR_RETURN(ReplayPlan plan, files.Plan());
  RETURN_IF_ERROR(KeepOneMonitor(plan.settings, files.monitor));
  // A question about a file is about all of it, unless it names a window.
  std::vector<Window>& windows = plan.settings.monitors.front().windows;
  if (std::ranges::count(windows, "all", &Window::name) == 0) windows.push_back({"all"});
  if (!query.contains("window")) query.emplace("window", "all");
  ASSIGN_OR_RETURN(const Replayed replayed, Replay(plan));
  return HandleApi(route.path, query, &replayed.snapshot);
}

absl::StatusOr<ApiResponse> Ask(const QuestionOptions& options, const Route& route) {
  const FileFlags& files = options.files;
  Query query(options.parameters.begin(), options.parameters.end());
  query.emplace("monitor", files.monitor);
  std::erase_if(query, [](const auto& parameter) { return parameter.second.empty(); });

  const bool of_files = !files.predictions.empty() || !files.labels.empty() || !files.as_of.empty();
  if (of_files ? !options.url.empty() : options.url.empty() && files.config.empty()) {
    return absl::InvalidArgumentError(
        "give --config and --predictions for files, or else --url or --config for a daemon");
  }
  if (of_files) return AskFiles(files, route, std::move(query));
  Settings settings;
  if (!files.config.empty()) {
    ASSIGN_OR_RETURN(settings, LoadSettings(files.config));
  }
  return AskDaemon(options.url.empty() ? AddressOf(settings) : options.url, settings.http,
                   route.path, query);
}

absl::Status RunQuestion(const QuestionOptions& options, const Route& route) {
  ASSIGN_OR_RETURN(const ApiResponse response, Ask(options, route));
  if (response.status == 200) return PrintAnswer(response.body, options.format);
  const std::string error = ErrorIn(response.body);
  if (response.status == 401) {
    return absl::PermissionDeniedError("the daemon wants credentials: give its --config");
  }
  if (error.empty()) {
    return absl::UnavailableError(fmt::format("the daemon answers HTTP {}", response.status));
  }
  const bool wrong_usage = response.status == 400 || response.status == 404;
  return wrong_usage ? absl::InvalidArgumentError(error) : absl::FailedPreconditionError(error);
}

}  // namespace

Command QuestionCommand(const Route& route) {
  const auto options = std::make_shared<QuestionOptions>();
  std::vector<Flag> own = {{"--url", "Of a running daemon (default: the config's)", &options->url}};
  for (const std::span<const Parameter> parameters : {route.parameters, {kViewParameters}}) {
    for (const Parameter& parameter : parameters) {
      if (parameter.name == "monitor") continue;  // It is one of the flags for files.
      std::string flag = fmt::format("--{}", parameter.name);
      std::ranges::replace(flag, '_', '-');
      own.push_back(
          {flag, std::string(parameter.help), &options->parameters[std::string(parameter.name)]});
    }
  }
  own.push_back(AnswerFormatFlag(options->format));
  return {std::string(route.path.substr(route.path.rfind('/') + 1)), std::string(route.summary),
          options->files.Declare(own), [options, &route] { return RunQuestion(*options, route); }};
}

Flag AnswerFormatFlag(std::string& format) {
  return {"--format", "Of the answer", &format, false, {"text", "json"}};
}

absl::Status PrintAnswer(const std::string& json, const std::string& format) {
  ASSIGN_OR_RETURN(const std::string outline, Outline(json));
  const std::string& text = format == "json" ? json : outline;
  std::cout << text << (text.ends_with('\n') ? "" : "\n");
  return absl::OkStatus();
}

}  // namespace hindsight
