keelson_library(config PUBLIC keelson_protocol PRIVATE absl::strings ${PCRE2_LIBRARY}
                TEST GTest::gmock)
if(KEELSON_TESTS)
  target_compile_definitions(config_test PRIVATE MANUAL="${PROJECT_SOURCE_DIR}/docs")
endif()
