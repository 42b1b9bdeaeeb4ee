keelson_library(metadata PUBLIC keelson_protocol absl::function_ref)
