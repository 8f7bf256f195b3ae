hindsight_library(base absl::status absl::statusor absl::strings absl::time absl::flat_hash_map
                  absl::flat_hash_set absl::btree absl::inlined_vector fmt::fmt Boost::headers
                  PkgConfig::xxhash simdjson::simdjson)
