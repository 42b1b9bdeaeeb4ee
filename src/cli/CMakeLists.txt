keelson_library(cli PUBLIC keelson_tools keelson_server)

add_executable(keelson main.cpp)
target_link_libraries(keelson PRIVATE keelson_cli)
# Parsing a command line needs no speed, and optimizing CLI11 is the slowest step of a build.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
