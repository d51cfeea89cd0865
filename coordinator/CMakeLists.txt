tenon_library(tenon_coordinator PUBLIC tenon_core tenon_rpc absl::btree PRIVATE PkgConfig::sqlite)
