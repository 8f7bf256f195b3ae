#include "daemon/files/load_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>

#include "daemon/files/read_reference.h"
#include "daemon/host/small_file.h"
#include "lib/config/parse.h"
#include "lib/config/suggest.h"
#include "lib/stats/catalogue.h"

namespace hindsight {
namespace {

absl::StatusOr<std::string> LookUpSecret(const std::filesystem::path& folder,
                                         const std::string& reference) {
  constexpr std::string_view kFile = "file:";
  if (reference.starts_with(kFile)) {
    ASSIGN_OR_RETURN(std::string text,
                     ReadSmallFile(folder / reference.substr(kFile.size()), kLargestConfig));
    while (text.ends_with('\n') || text.ends_with('\r')) text.pop_back();
    return text;
  }
  if (const char* value = std::getenv(reference.c_str())) return value;
  return absl::InvalidArgumentError(
      fmt::format("the environment variable {} is not set", reference));
}

void ResolvePaths(const std::filesystem::path& folder, Settings& settings) {
  std::vector<std::string*> paths = {&settings.schema_registry.ca_file,
                                     &settings.http.certificate_file, &settings.http.key_file};
  for (MonitorSettings& monitor : settings.monitors) {
    paths.push_back(&monitor.reference.file);
    paths.push_back(&monitor.predictions.schema_file);
    for (LabelSource& source : monitor.labels.sources) paths.push_back(&source.schema_file);
  }
  for (std::string* path : paths) {
    if (!path->empty()) *path = (folder / *path).lexically_normal();
  }
}

absl::Status CheckMetricKeys(const std::string& path, const MonitorSettings& monitor) {
  std::vector<std::string> used = monitor.exported;
  for (const auto& [key, objective] : monitor.objectives) used.push_back(key);
  for (const std::string& key : used) {
    if (FindMetric(key) != nullptr) continue;
    std::vector<std::string> known;
    for (const Metric& metric : Catalogue()) known.emplace_back(metric.key);
    return absl::InvalidArgumentError(fmt::format(
        "{}: monitor {}: unknown metric '{}' in '{}'; the nearest valid key is '{}'", path,
        monitor.name, key, monitor.objectives.contains(key) ? "objectives" : "export",
        NearestWord(key, known)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Settings> LoadSettings(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  ASSIGN_OR_RETURN(const std::string yaml, ReadSmallFile(path, kLargestConfig));
  const auto secrets = [&](const std::string& reference) {
    return LookUpSecret(folder, reference);
  };
  ASSIGN_OR_RETURN(Settings settings, ParseSettings(yaml, path, secrets));
  for (const MonitorSettings& monitor : settings.monitors)
    RETURN_IF_ERROR(CheckMetricKeys(path, monitor));
  ResolvePaths(folder, settings);
  for (MonitorSettings& monitor : settings.monitors) RETURN_IF_ERROR(ReadReference(monitor));
  return settings;
}

absl::StatusOr<size_t> ChooseMonitor(const Settings& settings, const std::string& name) {
  if (name.empty() && settings.monitors.size() == 1) return 0;
  std::vector<std::string_view> names;
  for (const MonitorSettings& monitor : settings.monitors) {
    if (monitor.name == name) return names.size();
    names.emplace_back(monitor.name);
  }
  const std::string problem = name.empty() ? "the config has several monitors"
                                           : fmt::format("no monitor is named '{}'", name);
  return absl::InvalidArgumentError(
      fmt::format("{}; give --monitor one of: {}", problem, fmt::join(names, ", ")));
}

}  // namespace hindsight
