file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB scenarios CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")

add_library(keelson_sim STATIC ${sources})
target_include_directories(keelson_sim PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(keelson_sim PUBLIC keelson_api keelson_storage_testing)
target_compile_options(keelson_sim PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE keelson_sim)
foreach(first 1 1001)
  add_test(NAME sim_seeds_from_${first} COMMAND simulate seeds ${first} $<IF:$<CONFIG:Release>,1000,20>)
endforeach()

add_executable(sim_test ${scenarios})
target_link_libraries(sim_test PRIVATE keelson_sim GTest::gtest_main)
target_compile_options(sim_test PRIVATE -O0)
add_test(NAME sim_scenarios COMMAND sim_test)
