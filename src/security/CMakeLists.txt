keelson_library(security PUBLIC keelson_config keelson_metadata PRIVATE OpenSSL::SSL absl::strings)
