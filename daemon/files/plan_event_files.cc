#include "daemon/files/plan_event_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "daemon/files/text_file.h"

namespace hindsight {
namespace {

void AddEventFile(const std::string& path, StreamChoice stream, std::vector<EventFile>& files) {
  // A file named twice for one stream is read twice, and its rows count as duplicates.
  const auto shares = [&](const EventFile& file) {
    return file.path == path &&
           std::ranges::count(file.streams, stream.label_source, &StreamChoice::label_source) == 0;
  };
  const auto file = std::ranges::find_if(files, shares);
  (file == files.end() ? files.emplace_back(EventFile{path}) : *file).streams.push_back(stream);
}

// The sources that read a file given with none: those that tell their own events apart, or else
// the one that the file is named after.
std::vector<size_t> SourcesOfFile(const std::vector<LabelSource>& sources,
                                  const std::string& path) {
  const auto selective = [](const LabelSource& s) {
    return !s.source.empty() || !s.filter.empty();
  };
  const bool all_read = sources.size() == 1 || std::ranges::all_of(sources, selective);
  const std::string name = std::filesystem::path(path).filename();
  const std::string stem = name.substr(0, name.find('.'));
  std::vector<size_t> named;
  std::vector<size_t> readers;
  std::set<FieldPath> source_fields;
  for (size_t i = 0; i < sources.size(); ++i) {
    const LabelSource& source = sources[i];
    if (source.reads && (source.name == stem || source.topic == stem)) named.push_back(i);
    if (source.source.empty() || source_fields.insert(source.source).second) readers.push_back(i);
  }
  if (named.size() == 1 && sources[named[0]].filter.empty()) return named;
  return all_read ? readers : std::vector<size_t>{};
}

absl::Status AddLabelFile(const std::vector<LabelSource>& sources, const std::string& argument,
                          std::vector<EventFile>& files) {
  std::vector<std::string_view> names;
  for (const LabelSource& source : sources) {
    if (argument.starts_with(source.name + "=")) {
      AddEventFile(argument.substr(source.name.size() + 1), {names.size()}, files);
      return absl::OkStatus();
    }
    names.emplace_back(source.name);
  }
  std::error_code ignored;
  const bool misnamed =
      argument.find('=') < argument.find('/') && !std::filesystem::exists(argument, ignored);
  const std::vector<size_t> readers = SourcesOfFile(sources, argument);
  if (misnamed || readers.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("--labels {}: write SOURCE=FILE, where SOURCE is one of: {}", argument,
                    fmt::join(names, ", ")));
  }
  for (const size_t source : readers) AddEventFile(argument, {source}, files);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<EventFile>> PlanEventFiles(const MonitorSettings& monitor,
                                                      const std::vector<std::string>& predictions,
                                                      const std::vector<std::string>& labels) {
  std::vector<EventFile> files;
  for (const std::string& path : predictions) AddEventFile(path, {}, files);
  for (const std::string& argument : labels)
    RETURN_IF_ERROR(AddLabelFile(monitor.labels.sources, argument, files));
  if (std::ranges::count(files, kStandardInput, &EventFile::path) > 1) {
    return absl::InvalidArgumentError("standard input (-) can be read only once");
  }
  return files;
}

}  // namespace hindsight
