// What an endpoint is written against. lib/report/parts.cc lists the routes.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/report/routes/query.h"
#include "lib/report/views/view.h"

namespace hindsight {

// InvalidArgument is answered with 400, NotFound with 404, FailedPrecondition with 422.
class Request {
 public:
  Request(const Query& query, const Snapshot& snapshot, std::shared_ptr<Reading>* kept = nullptr)
      : query_(query), snapshot_(snapshot), kept_(kept) {}

  const Snapshot& snapshot() const { return snapshot_; }
  std::shared_ptr<Reading>* kept() const { return kept_; }
  std::optional<std::string> Text(const std::string& name) const;
  absl::StatusOr<std::optional<double>> Number(const std::string& name) const;  // Finite.
  // Strictly between 0 and 1.
  absl::StatusOr<std::optional<double>> Fraction(const std::string& name) const;

  // The monitor named, by default the first.
  absl::StatusOr<std::shared_ptr<Reading>> Monitor() const;
  absl::StatusOr<Basis> BasisOr(Basis otherwise) const;
  // The view named: by default `(acting)`, all rows, the longest finite window and `observed`.
  absl::StatusOr<ViewKey> Key(const Reading& reading) const;
  // That view, weighed, with no metrics. FailedPrecondition where it has no table.
  absl::StatusOr<Draft> Drafted(Reading& reading) const;
  // The same, with its table as WeighSpan gives it.
  absl::StatusOr<Draft> DraftedForAnalysis(Reading& reading) const;

 private:
  const Query& query_;
  const Snapshot& snapshot_;
  std::shared_ptr<Reading>* kept_;
};

struct Parameter {
  std::string_view name;
  std::string_view help;
  bool number = false;
};

inline constexpr auto kViewParameters = std::to_array<Parameter>(
    {{"monitor", "A monitor's name. For one view, the first by default."},
     {"model", "A model's name. For one view, `(acting)` by default."},
     {"window", "A window, as the config names it. For one view, the longest finite by default."},
     {"basis",
      "`observed`, `estimated`, `expected` or `mature`. For one view, the first by default."},
     {"slice", "The field path of a slice."},
     {"value", "One value of that slice."},
     {"class", "Multiclass: the class to set against the rest, by default the first."}});

// Every route takes those too, and refuses any other parameter. The OpenAPI description is made
// from these.
struct Route {
  std::string_view path;  // Such as "/api/v1/curves".
  std::string_view summary;
  // Writes the members of the answer's one object. After a failure they are discarded.
  absl::Status (*answer)(const Request& request, JsonWriter& json);
  std::span<const Parameter> parameters;
};

}  // namespace hindsight
