file(GLOB sources CONFIGURE_DEPENDS load/*.cpp)
add_executable(load ${sources})
target_include_directories(load PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(load PRIVATE keelson_client keelson_raft ${ALLOCATOR})
