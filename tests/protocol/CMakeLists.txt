add_executable(codec_echo codec_echo.cpp)
target_link_libraries(codec_echo PRIVATE keelson_protocol absl::strings)
target_compile_options(codec_echo PRIVATE -O0)
