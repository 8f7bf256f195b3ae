#include "lib/report/routes/route.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/base/text.h"
#include "lib/report/views/weighed_rows.h"

namespace hindsight {
namespace {

absl::Status NoSuch(std::string_view kind, const std::string& name) {
  return absl::NotFoundError(fmt::format("there is no {} named {}", kind, DisplayName(name)));
}

absl::StatusOr<std::optional<SliceValue>> SliceOf(const Request& request, const Reading& reading) {
  const std::optional<std::string> slice = request.Text("slice");
  const std::optional<std::string> value = request.Text("value");
  if (slice && std::ranges::count(reading.settings().slices, *slice) == 0) {
    return NoSuch("slice", *slice);
  }
  if (!value) return std::nullopt;
  if (!slice) return absl::InvalidArgumentError("value needs slice");
  const SliceValue wanted{*slice, *value};
  if (std::ranges::count(reading.monitor().slice_values(), wanted) == 0) {
    return NoSuch("slice value", *value);
  }
  return wanted;
}

}  // namespace

std::optional<std::string> Request::Text(const std::string& name) const {
  const auto found = query_.find(name);
  return found == query_.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<std::optional<double>> Request::Number(const std::string& name) const {
  const std::optional<std::string> text = Text(name);
  if (!text) return std::nullopt;
  double number = 0;
  if (absl::SimpleAtod(*text, &number) && std::isfinite(number)) return number;
  return absl::InvalidArgumentError(name + " must be a number");
}

absl::StatusOr<std::optional<double>> Request::Fraction(const std::string& name) const {
  ASSIGN_OR_RETURN(const std::optional<double> number, Number(name));
  if (!number || (*number > 0 && *number < 1)) return number;
  return absl::InvalidArgumentError(name + " must lie between 0 and 1");
}

absl::StatusOr<std::shared_ptr<Reading>> Request::Monitor() const {
  const std::optional<std::string> name = Text("monitor");
  for (const auto& monitor : snapshot_.monitors) {
    if (!name || *name == monitor->settings().name) return Reading::Of(monitor, kept_);
  }
  return NoSuch("monitor", name.value_or(""));
}

absl::StatusOr<Basis> Request::BasisOr(Basis otherwise) const {
  const std::optional<std::string> name = Text("basis");
  if (!name) return otherwise;
  for (const Basis basis : kBases) {
    if (Name(basis) == *name) return basis;
  }
  return absl::InvalidArgumentError("basis must be observed, estimated, expected or mature");
}

absl::StatusOr<ViewKey> Request::Key(const Reading& reading) const {
  const MonitorSettings& settings = reading.settings();
  ViewKey key{.selection = {.model = Text("model").value_or(std::string(kActingName))},
              .window = LongestWindow(settings, /*finite=*/true)};
  if (std::ranges::count(reading.models(), key.selection.model) == 0) {
    return NoSuch("model", key.selection.model);
  }
  if (const std::optional<std::string> name = Text("window")) {
    const auto window = std::ranges::find(settings.windows, *name, &Window::name);
    if (window == settings.windows.end()) return NoSuch("window", *name);
    key.window = *window;
  }
  if (const std::optional<std::string> name = Text("class")) {
    const auto place = std::ranges::find(settings.classes, *name);
    if (place == settings.classes.end()) return NoSuch("class", *name);
    key.selection.class_index = place - settings.classes.begin();
  }
  ASSIGN_OR_RETURN(key.selection.slice, SliceOf(*this, reading));
  ASSIGN_OR_RETURN(key.basis, BasisOr(Basis::kObserved));
  return key;
}

absl::StatusOr<Draft> Request::Drafted(Reading& reading) const {
  ASSIGN_OR_RETURN(const ViewKey key, Key(reading));
  ASSIGN_OR_RETURN(const Span span, RequireSpan(reading, key));
  ASSIGN_OR_RETURN(Draft draft, DraftView(reading, key, span, {}));
  const std::string why_not = draft.weighed ? draft.weighed->undefined : draft.refusal;
  if (!why_not.empty()) return absl::FailedPreconditionError(why_not);
  return draft;
}

absl::StatusOr<Draft> Request::DraftedForAnalysis(Reading& reading) const {
  ASSIGN_OR_RETURN(Draft draft, Drafted(reading));
  if (draft.view.key.basis != Basis::kEstimated) return draft;
  ASSIGN_OR_RETURN(draft.weighed, WeighSpan(reading, draft.view.key, draft.view.span));
  return draft;
}

}  // namespace hindsight
