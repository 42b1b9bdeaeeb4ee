keelson_library(server PUBLIC keelson_security PRIVATE keelson_api keelson_client absl::cleanup)
