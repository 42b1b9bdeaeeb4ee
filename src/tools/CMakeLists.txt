keelson_library(tools PUBLIC keelson_client keelson_storage keelson_metadata keelson_raft
                PRIVATE keelson_node absl::strings absl::time nlohmann_json ${EDIT_LIBRARY}
                TEST keelson_storage_testing)
