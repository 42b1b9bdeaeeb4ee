keelson_library(controller PUBLIC keelson_security TEST GTest::gtest)
