#include "daemon/store/backup.h"

#include "daemon/store/database.h"
#include "daemon/store/generation.h"
#include "daemon/store/keys.h"

namespace hindsight {
namespace {

absl::Status CopyEntries(Cursor& from, TableWriter& to) {
  while (true) {
    ASSIGN_OR_RETURN(const bool more, from.Next());
    if (!more || from.key() == Database::kCommitCountKey) return absl::OkStatus();
    RETURN_IF_ERROR(to.Put(from.key(), from.value()));
  }
}

absl::Status CopyDatabase(const Database& from, Database& to) {
  std::vector<std::unique_ptr<TableWriter>> rows;
  ASSIGN_OR_RETURN(const std::vector<uint16_t> shards, ListShards(from));
  for (const uint16_t shard : shards) {
    ASSIGN_OR_RETURN(const Catalog catalog, ReadCatalog(from, shard));
    for (const Generation& generation : catalog.generations) {
      TableWriter& tables = *rows.emplace_back(std::make_unique<TableWriter>(to, KeyFamily::kRows));
      const auto cursor = from.Scan(KeyFamily::kRows, GenerationPrefix(shard, generation.id));
      RETURN_IF_ERROR(CopyEntries(*cursor, tables));
      RETURN_IF_ERROR(tables.EndFile());
    }
  }
  TableWriter values(to, KeyFamily::kValues);
  RETURN_IF_ERROR(CopyEntries(*from.Scan(KeyFamily::kValues, ""), values));
  return to.Commit(values, rows);
}

}  // namespace

absl::Status CopyState(const std::filesystem::path& from, const std::filesystem::path& to) {
  ASSIGN_OR_RETURN(const auto source, Database::OpenToRead(from));
  return Database::Create(to, [&](Database& copy) { return CopyDatabase(*source, copy); });
}

}  // namespace hindsight
