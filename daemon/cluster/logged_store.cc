#include "daemon/cluster/logged_store.h"

#include "daemon/cluster/failures.h"
#include "daemon/serve/named_value.h"
#include "daemon/store/parted_values.h"

namespace hindsight {

void LoggedStore::Put(const RowKey& key, std::string_view record) {
  log_.AddRow(key, record);
  local_->Put(key, record);
}

absl::Status LoggedStore::Commit(std::vector<Change> changes, std::span<const Expiry> expiries) {
  ASSIGN_OR_RETURN(std::vector<Change> parts, Split(std::move(changes)));
  RETURN_IF_ERROR(log_.CommitRows(parts));
  parts.push_back(ChangeOf(log_.ends()));
  return CommitLocally(*local_, std::move(parts), expiries);
}

absl::Status LoggedStore::CommitNotes(std::vector<Change> changes) {
  ASSIGN_OR_RETURN(const std::vector<Change> parts, Split(std::move(changes)));
  return log_.CommitValues(parts);
}

std::shared_ptr<const SavedValues> LoggedStore::saved() const { return JoinParts(local_->saved()); }

absl::StatusOr<std::vector<Change>> LoggedStore::Split(std::vector<Change> changes) const {
  const std::shared_ptr<const SavedValues> old_parts = local_->saved();
  std::vector<Change> parts;
  for (Change& change : changes)
    RETURN_IF_ERROR(SplitIntoParts(std::move(change), *old_parts, parts));
  return parts;
}

}  // namespace hindsight
