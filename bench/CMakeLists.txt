add_executable(failover_probe failover_probe.cpp)
target_link_libraries(failover_probe PRIVATE keelson_client absl::strings)
