keelson_library(raft PUBLIC keelson_protocol PRIVATE absl::strings)
