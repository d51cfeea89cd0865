tenon_library(tenon_core
  PUBLIC tenon_messages Threads::Threads PkgConfig::xxhash
         absl::cleanup absl::cord absl::flat_hash_map absl::flat_hash_set absl::int128
         absl::statusor absl::str_format absl::strings absl::time
  PRIVATE PkgConfig::hwy PkgConfig::utf8proc simdjson::simdjson spdlog::spdlog)
