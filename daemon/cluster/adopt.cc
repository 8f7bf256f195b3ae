// Rows go to their shards, and the tallies all to shard 0: panes merge, so it does not matter
// which. The others get books with the same places, sides and epochs, which their rows refer to,
// and no counts. A late label then leaves a difference in one shard that the merge adds to the
// other's base.
#include "daemon/cluster/adopt.h"

#include <fmt/format.h>

#include "daemon/cluster/control_log.h"
#include "daemon/cluster/identity.h"
#include "daemon/cluster/shard_log.h"
#include "daemon/cluster/topics.h"
#include "daemon/serve/named_value.h"
#include "daemon/store/disk_store.h"
#include "daemon/store/generation.h"
#include "daemon/store/keys.h"
#include "daemon/store/parted_values.h"
#include "daemon/store/store_numbers.h"
#include "lib/engine/books.h"
#include "lib/engine/engine.h"
#include "lib/join/stamp.h"

namespace hindsight {
namespace {

constexpr std::string_view kBooksNames = "e/m/";
constexpr std::string_view kPieceNames = "e/t/";
constexpr size_t kAdoptionBatchBytes = 16 << 20;

// Its earliest and latest times stay, as they merge by least and greatest.
void ForgetCounts(Books& books) {
  for (StreamCounts* counts : {&books.ledger.predictions, &books.ledger.labels})
    *counts = {.earliest = counts->earliest, .latest = counts->latest};
  books.predictions_by_side.clear();
  books.panes = PaneBook(0);
}

class Adoption {
 public:
  Adoption(const Database& database, const Engine& engine)
      : database_(database), ledgers_(engine.ledgers()), expiries_(engine.expiries()) {}

  absl::Status OpenLogs(const KafkaSettings& kafka);
  absl::StatusOr<int64_t> CopyRows();
  absl::Status CopyValues(const SavedValues& saved);
  const std::map<CappedField, Places>& places() const { return places_; }

 private:
  absl::StatusOr<std::string> BooksForOthers(std::string_view name, std::string_view bytes);
  absl::Status CommitEvery(size_t bytes);

  const Database& database_;
  const std::vector<std::pair<std::string, Ledger>> ledgers_;
  const std::vector<Expiry> expiries_;
  std::vector<std::unique_ptr<ShardLog>> logs_;
  std::vector<std::vector<Change>> values_;  // By shard.
  size_t waiting_bytes_ = 0;
  std::map<CappedField, Places> places_;
};

absl::Status Adoption::OpenLogs(const KafkaSettings& kafka) {
  values_.resize(kafka.shards);
  for (size_t shard = 0; shard < kafka.shards; ++shard) {
    ASSIGN_OR_RETURN(logs_.emplace_back(), ShardLog::Open(kafka, shard, kAdoptionBatchBytes));
  }
  return absl::OkStatus();
}

// The oldest generation goes first, so a row's newest copy is the last in its shard's log.
absl::StatusOr<int64_t> Adoption::CopyRows() {
  ASSIGN_OR_RETURN(const Catalog catalog, ReadCatalog(database_, kLoneStore));
  int64_t rows = 0;
  for (const Generation& generation : catalog.generations) {
    GenerationReader reader(database_, kLoneStore, generation);
    while (reader.Next()) {
      const Stamp stamp = StampOf(reader.record());
      if (IsExpired(stamp.monitor, stamp.newest, expiries_)) continue;
      logs_[ShardOf(reader.key(), logs_.size())]->AddRow(reader.key(), reader.record());
      ++rows;
      waiting_bytes_ += sizeof(RowKey) + reader.record().size();
      RETURN_IF_ERROR(CommitEvery(kAdoptionBatchBytes));
    }
    RETURN_IF_ERROR(reader.status());
  }
  return rows;
}

absl::Status Adoption::CopyValues(const SavedValues& saved) {
  const std::string prefix = ValueKey(kLoneStore, "");
  for (const auto cursor = database_.Scan(KeyFamily::kValues, prefix);;) {
    ASSIGN_OR_RETURN(const bool more, cursor->Next());
    if (!more) return CommitEvery(0);
    Change change{std::string(cursor->key().substr(prefix.size())), std::string(cursor->value())};
    RETURN_IF_ERROR(SplitIntoParts(change, saved, values_.front()));
    waiting_bytes_ += cursor->value().size();
    if (change.name.starts_with(kBooksNames)) {
      ASSIGN_OR_RETURN(change.value, BooksForOthers(change.name, cursor->value()));
    }
    for (size_t shard = 1; shard < logs_.size() && !change.name.starts_with(kPieceNames); ++shard)
      RETURN_IF_ERROR(SplitIntoParts(change, saved, values_[shard]));
    RETURN_IF_ERROR(CommitEvery(kAdoptionBatchBytes));
  }
}

absl::StatusOr<std::string> Adoption::BooksForOthers(std::string_view name,
                                                     std::string_view bytes) {
  const auto id = static_cast<uint32_t>(std::stoul(std::string(name.substr(kBooksNames.size()))));
  const std::string& monitor = ledgers_[id].first;
  Books books(id);
  RETURN_IF_ERROR(FromBytes(bytes, books));
  places_[{monitor, ""}] = books.models;
  for (const SliceBook& slice : books.slices) places_[{monitor, slice.path}] = slice.values;
  ForgetCounts(books);
  return ToBytes(books);
}

absl::Status Adoption::CommitEvery(size_t bytes) {
  if (waiting_bytes_ < bytes) return absl::OkStatus();
  waiting_bytes_ = 0;
  for (size_t shard = 0; shard < logs_.size(); ++shard)
    RETURN_IF_ERROR(logs_[shard]->CommitRows(std::exchange(values_[shard], {})));
  return absl::OkStatus();
}

// The folder's identity is saved first, so that only this state can finish what it began.
absl::StatusOr<Terms> BeginAdopting(const Settings& settings, ControlLog& control, Store& own) {
  ASSIGN_OR_RETURN(const Identity identity, LoadNamed<Identity>(*own.saved()));
  ASSIGN_OR_RETURN(const ControlLog::View charter, control.Propose());
  const Terms& now = charter->terms;
  if (now.phase != Terms::Phase::kUnfounded &&
      (now.phase != Terms::Phase::kAdopting || now.cluster != identity.cluster)) {
    return absl::FailedPreconditionError(fmt::format(
        "the cluster '{}' already has a state, which is never overwritten. Name another "
        "kafka.group, or delete the cluster's topics",
        settings.kafka.group));
  }
  const Terms terms = now.Next(Terms::Phase::kAdopting, settings);
  RETURN_IF_ERROR(own.Commit({ChangeOf(Identity{terms.cluster, RandomId()})}, {}));
  RETURN_IF_ERROR(control.Enact(terms));
  return terms;
}

}  // namespace

absl::StatusOr<std::string> Adopt(const std::shared_ptr<const Settings>& settings) {
  RETURN_IF_ERROR(Database::OpenToRead(settings->state_dir).status());
  // Opened to write, which a running daemon prevents.
  ASSIGN_OR_RETURN(const auto database, Database::Open(settings->state_dir, {}));
  ASSIGN_OR_RETURN(const auto store, OpenDiskStore(database, kLoneStore));
  ASSIGN_OR_RETURN(const auto saved, Engine::Open({}, *store));
  ASSIGN_OR_RETURN(const std::vector<uint16_t> stores, ListShards(*database));
  if (saved->ledgers().empty() || std::ranges::count(stores, kMirrorStore) > 0) {
    return absl::FailedPreconditionError(
        fmt::format("{} is not a lone daemon's state: it is empty, or has been part of a cluster",
                    settings->state_dir));
  }
  RETURN_IF_ERROR(Engine::Open(settings->monitors, *store).status());

  RETURN_IF_ERROR(PrepareTopics(settings->kafka, /*may_create=*/true));
  ControlLog control(settings->kafka);
  ASSIGN_OR_RETURN(const auto own, OpenDiskStore(database, kIdentityStore));
  ASSIGN_OR_RETURN(const Terms terms, BeginAdopting(*settings, control, *own));
  Adoption adoption(*database, *saved);
  RETURN_IF_ERROR(adoption.OpenLogs(settings->kafka));
  ASSIGN_OR_RETURN(const int64_t rows, adoption.CopyRows());
  RETURN_IF_ERROR(adoption.CopyValues(*store->saved()));
  for (const auto& field : adoption.places())
    RETURN_IF_ERROR(control.Propose({.adopted = {field}}).status());
  RETURN_IF_ERROR(control.Enact(terms.Next(Terms::Phase::kRunning)));
  return fmt::format("the cluster '{}' has adopted {} rows in {} shards; start its instances",
                     settings->kafka.group, rows, settings->kafka.shards);
}

}  // namespace hindsight
