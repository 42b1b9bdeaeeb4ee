keelson_library(server PUBLIC keelson_config PRIVATE keelson_api keelson_client absl::cleanup)
