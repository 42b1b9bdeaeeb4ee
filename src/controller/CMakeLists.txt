keelson_library(controller FILE_BY_FILE PUBLIC keelson_security TEST GTest::gtest)
