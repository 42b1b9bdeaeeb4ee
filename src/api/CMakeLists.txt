keelson_library(api PUBLIC keelson_node PRIVATE absl::strings)
