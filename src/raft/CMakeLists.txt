keelson_library(raft FILE_BY_FILE PUBLIC keelson_protocol PRIVATE absl::strings)
