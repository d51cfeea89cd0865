tenon_library(tenon_worker PUBLIC tenon_core tenon_rpc)
