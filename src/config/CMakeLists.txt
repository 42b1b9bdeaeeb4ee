keelson_library(config PUBLIC keelson_protocol PRIVATE absl::strings)
