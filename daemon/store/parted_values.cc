#include "daemon/store/parted_values.h"

#include <fmt/format.h>

namespace hindsight {
namespace {

std::string PartName(const std::string& name, size_t part) {
  return part == 0 ? name : fmt::format("{}#{}", name, part);
}

class JoinedValues : public SavedValues {
 public:
  JoinedValues(std::shared_ptr<const SavedValues> parts, std::string prefix)
      : parts_(std::move(parts)), prefix_(std::move(prefix)) {}

  absl::StatusOr<std::optional<std::string>> Read(std::string_view name) const override {
    const std::string first = prefix_ + std::string(name);
    ASSIGN_OR_RETURN(std::optional<std::string> whole, parts_->Read(first));
    for (size_t part = 1; whole && whole->size() == part * kValuePartBytes; ++part) {
      ASSIGN_OR_RETURN(const auto next, parts_->Read(PartName(first, part)));
      *whole += next.value_or("");
    }
    return whole;
  }

 private:
  std::shared_ptr<const SavedValues> parts_;
  std::string prefix_;
};

}  // namespace

absl::Status SplitIntoParts(Change change, const SavedValues& parts, std::vector<Change>& changes) {
  if (!change.value) {
    for (size_t part = 0;; ++part) {
      changes.push_back({PartName(change.name, part), std::nullopt});
      ASSIGN_OR_RETURN(const auto old, parts.Read(changes.back().name));
      if (!old || old->size() != kValuePartBytes) return absl::OkStatus();
    }
  }
  if (change.value->size() < kValuePartBytes) {
    changes.push_back(std::move(change));
    return absl::OkStatus();
  }
  for (size_t from = 0; from <= change.value->size(); from += kValuePartBytes) {
    Change& part = changes.emplace_back(Change{PartName(change.name, from / kValuePartBytes)});
    if (from < change.value->size()) part.value = change.value->substr(from, kValuePartBytes);
  }
  return absl::OkStatus();
}

std::shared_ptr<const SavedValues> JoinParts(std::shared_ptr<const SavedValues> parts,
                                             std::string prefix) {
  return std::make_shared<JoinedValues>(std::move(parts), std::move(prefix));
}

}  // namespace hindsight
