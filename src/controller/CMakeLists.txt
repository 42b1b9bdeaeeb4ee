keelson_library(controller PUBLIC keelson_security PRIVATE absl::flat_hash_set absl::flat_hash_map absl::strings TEST GTest::gtest)
