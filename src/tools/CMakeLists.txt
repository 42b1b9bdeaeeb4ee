keelson_library(tools PUBLIC keelson_client keelson_storage PRIVATE absl::strings TEST keelson_storage_testing)
