# Parsing a command line needs no speed, and optimizing CLI11 is the slowest step of a build. But
# the linker may give the whole program this file's copy of std::string, so -O0 would slow it all.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
keelson_library(cli PUBLIC keelson_tools keelson_server PRIVATE absl::strings)

add_executable(keelson main.cpp)
target_link_libraries(keelson PRIVATE keelson_cli ${ALLOCATOR})
add_custom_command(TARGET keelson POST_BUILD
                   COMMAND keelson completion bash > ${PROJECT_BINARY_DIR}/completion.bash)
