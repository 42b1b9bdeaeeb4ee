keelson_library(broker PUBLIC keelson_controller keelson_storage
                PRIVATE keelson_raft absl::flat_hash_map absl::strings nlohmann_json
                TEST keelson_storage_testing)
