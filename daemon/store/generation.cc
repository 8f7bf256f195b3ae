#include "daemon/store/generation.h"

#include <algorithm>
#include <tuple>

#include "daemon/store/keys.h"
#include "daemon/store/row_filter.h"
#include "lib/join/stamp.h"

namespace hindsight {
namespace {

// Empty when the page has no such row.
std::string_view FindInPage(std::string_view page, const RowKey& key) {
  for (ByteReader reader(page); !reader.done();) {
    RowKey next;
    std::string_view record;
    reader(next, record);
    if (next.high > key.high) break;
    if (next == key) return record;
  }
  return {};
}

}  // namespace

bool IsExpired(uint32_t monitor, Time stamp, std::span<const Expiry> expiries) {
  return std::ranges::any_of(expiries, [&](const Expiry& expiry) {
    return expiry.monitor == monitor && stamp < expiry.before;
  });
}

uint64_t Generation::Rows(std::span<const Expiry> expiries) const {
  uint64_t rows = 0;
  for (const RowCohort& cohort : cohorts) {
    if (!IsExpired(cohort.monitor, cohort.newest, expiries)) rows += cohort.rows;
  }
  return rows;
}

absl::StatusOr<Catalog> ReadCatalog(const Database& database, uint16_t shard) {
  ASSIGN_OR_RETURN(const auto bytes, database.Read(KeyFamily::kValues, CatalogKey(shard)));
  Catalog catalog;
  if (bytes && !FromBytes(*bytes, catalog).ok()) {
    return database.layout().Damaged("its list of rows cannot be read");
  }
  return catalog;
}

absl::StatusOr<std::vector<uint16_t>> ListShards(const Database& database) {
  std::vector<uint16_t> shards;
  for (const auto cursor = database.Scan(KeyFamily::kValues, std::string(kCatalogKeys));;) {
    ASSIGN_OR_RETURN(const bool more, cursor->Next());
    if (!more) return shards;
    const std::string_view key = cursor->key();
    shards.push_back(static_cast<uint8_t>(key.at(1)) << 8 | static_cast<uint8_t>(key.at(2)));
  }
}

GenerationWriter::GenerationWriter(Database& database, uint16_t shard, uint64_t id,
                                   uint64_t rows_at_most)
    : written_{{.id = id, .pages = rows_at_most / kRowsInPage + 1},
               std::make_unique<TableWriter>(database, KeyFamily::kRows)},
      prefix_(GenerationPrefix(shard, id)),
      filter_(kPagesInSegment * RowFilter::kWordsInPage) {}

[[gnu::flatten]] void GenerationWriter::Add(const RowKey& key, std::string_view record) {
  const uint64_t word = PartOf(key, written_.generation.pages * RowFilter::kWordsInPage);
  while (page_number_ < word / RowFilter::kWordsInPage) EndPage();
  filter_[word % (kPagesInSegment * RowFilter::kWordsInPage)] |= RowFilter::BitsOf(key);
  page_(key, record);

  const Stamp stamp = StampOf(record);
  RowCohort& cohort = cohorts_[{stamp.monitor, ToMillis(Floor(stamp.newest, kDay))}];
  cohort = {stamp.monitor, std::max(cohort.newest, stamp.newest), cohort.rows + 1};
}

[[gnu::noinline]] void GenerationWriter::EndPage() {
  const auto put = [&](const std::string& key, std::string_view value) {
    if (status_.ok()) status_ = written_.tables->Put(key, value);
    written_.generation.bytes += value.size();
  };
  const uint64_t page = page_number_++;
  put(PageKey(prefix_, page), page_.bytes());
  page_.Clear();
  if (page_number_ % kPagesInSegment != 0 && page_number_ != written_.generation.pages) return;

  const size_t words = (page % kPagesInSegment + 1) * RowFilter::kWordsInPage;
  put(FilterKey(prefix_, page),
      {reinterpret_cast<const char*>(filter_.data()), words * sizeof(uint64_t)});
  std::ranges::fill(filter_, 0);
}

absl::StatusOr<WrittenGeneration> GenerationWriter::Finish() {
  while (page_number_ < written_.generation.pages) EndPage();
  RETURN_IF_ERROR(status_);
  RETURN_IF_ERROR(written_.tables->EndFile());
  std::vector<RowCohort>& cohorts = written_.generation.cohorts;
  for (const auto& [day, cohort] : cohorts_) cohorts.push_back(cohort);
  std::ranges::sort(cohorts, {}, [](const RowCohort& c) { return std::tie(c.monitor, c.newest); });
  return std::move(written_);
}

GenerationReader::GenerationReader(const Database& database, uint16_t shard,
                                   const Generation& generation)
    : database_(database),
      prefix_(GenerationPrefix(shard, generation.id)),
      cursor_(database.Scan(KeyFamily::kRows, prefix_)),
      pages_(generation.pages) {}

bool GenerationReader::NextPage() {
  if (pages_read_ == pages_) return false;
  const std::string wanted = PageKey(prefix_, pages_read_++);
  absl::StatusOr<bool> more = cursor_->Next();
  if (more.value_or(false) && cursor_->key() < wanted) more = cursor_->Next();  // A filter's part.
  if (more.value_or(false) && cursor_->key() == wanted) {
    page_ = ByteReader(cursor_->value());
    return true;
  }
  status_ = more.ok() ? database_.layout().Damaged("a page of rows is missing") : more.status();
  return false;
}

absl::Status FindRows(Database& database, uint16_t shard, const Generation& generation,
                      std::span<RowKey> keys, RowTable& found) {
  std::ranges::sort(keys);
  const std::string prefix = GenerationPrefix(shard, generation.id);
  std::vector<std::string> pages;
  pages.reserve(keys.size());
  for (const RowKey& key : keys) {
    std::string page = PageKey(prefix, PartOf(key, generation.pages));
    if (pages.empty() || pages.back() != page) pages.push_back(std::move(page));
  }
  database.gauges().page_reads += static_cast<int64_t>(pages.size());

  auto key = keys.begin();
  return database.ReadRows(pages, [&](std::string_view page) {
    const uint64_t number = PartOf(*key, generation.pages);
    for (; key != keys.end() && PartOf(*key, generation.pages) == number; ++key) {
      if (const std::string_view record = FindInPage(page, *key); !record.empty()) {
        found.Put(*key, record);
      }
    }
  });
}

}  // namespace hindsight
