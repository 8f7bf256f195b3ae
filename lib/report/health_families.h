// What the daemon says of itself. Declared here so that the reference page lists it too.
#pragma once

#include <array>

#include "lib/report/writers/exposition.h"

namespace hindsight {

inline constexpr Family kReadyFamily{"hindsight_ready", "",
                                     "1 once the daemon has caught up with its topics."};
inline constexpr Family kKafkaUpFamily{
    "hindsight_kafka_up", "", "1 while every topic is being read; the log says why one is not."};
inline constexpr Family kKafkaLagFamily{"hindsight_kafka_lag_records", "topic",
                                        "Offsets in Kafka that are still to be read."};
inline constexpr Family kKafkaHeldFamily{"hindsight_kafka_held_records", "topic",
                                         "Offsets that Kafka holds, read or not."};
inline constexpr Family kClockLagFamily{
    "hindsight_clock_lag_seconds", "",
    "Time since Kafka last held nothing unread: the age of every figure."};
inline constexpr Family kDeadLettersFamily{
    "hindsight_dead_letters_total", "outcome",
    "Rejected records written to the dead-letter topic, or dropped.", Family::Type::kCounter};
inline constexpr Family kConfigCurrentFamily{
    "hindsight_config_reload_ok", "",
    "0 when the last reload was refused and an older config is in force."};
inline constexpr Family kCpuFamily{"hindsight_cpu_seconds_total", "",
                                   "CPU time that the process has used.", Family::Type::kCounter};
inline constexpr Family kMemoryFamily{"hindsight_memory_bytes", "",
                                      "Resident memory of the process."};
inline constexpr Family kMemoryBudgetFamily{"hindsight_memory_budget_bytes", "",
                                            "The config's `memory`."};
inline constexpr Family kStateBytesFamily{"hindsight_state_bytes", "",
                                          "Size of the state on disk."};
inline constexpr Family kStateFreeFamily{"hindsight_state_free_bytes", "",
                                         "Free space on the state's file system."};
inline constexpr Family kStateRowsFamily{
    "hindsight_state_rows", "", "Rows on disk, with old copies that are yet to be merged away."};
inline constexpr Family kFilterBytesFamily{
    "hindsight_state_filter_bytes", "",
    "Memory in the filters that keep new rows from reading the disk."};
inline constexpr Family kFilterWantedFamily{"hindsight_state_filter_wanted_bytes", "",
                                            "Memory that those filters would take, given enough."};
inline constexpr Family kPageReadsFamily{"hindsight_state_page_reads_total", "",
                                         "Pages of rows read from disk.", Family::Type::kCounter};
inline constexpr Family kCheckpointsFamily{
    "hindsight_checkpoints_total", "", "Times that the state was saved.", Family::Type::kCounter};
inline constexpr Family kShardUpFamily{
    "hindsight_shard_up", "shard",
    "In a cluster, 0 while a shard is missing or stale. Model figures are then left out."};
inline constexpr Family kShardLagFamily{"hindsight_shard_lag_seconds", "shard",
                                        "The age of what a shard has published."};
inline constexpr Family kShardRebuiltFamily{"hindsight_shard_rebuilt_ratio", "shard",
                                            "For each shard that this instance holds, how much of "
                                            "it is on its disk. Under 1 in a rebuild."};
inline constexpr Family kShardRestoredFamily{
    "hindsight_shard_restored_rows", "shard",
    "Rows that this instance read back from Kafka when it last opened the shard."};

inline constexpr std::array kHealthFamilies = {
    &kReadyFamily,        &kKafkaUpFamily,      &kKafkaLagFamily,      &kKafkaHeldFamily,
    &kClockLagFamily,     &kDeadLettersFamily,  &kConfigCurrentFamily, &kCpuFamily,
    &kMemoryFamily,       &kMemoryBudgetFamily, &kStateBytesFamily,    &kStateFreeFamily,
    &kStateRowsFamily,    &kFilterBytesFamily,  &kFilterWantedFamily,  &kPageReadsFamily,
    &kCheckpointsFamily,  &kShardUpFamily,      &kShardLagFamily,      &kShardRebuiltFamily,
    &kShardRestoredFamily};

}  // namespace hindsight
