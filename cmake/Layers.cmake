# Each folder of src/ is one library, and may include only those listed before it.
set(KEELSON_LAYERS base protocol config storage raft metadata security controller broker node
                   api net client server tools cli)

file(GLOB_RECURSE layered_files CONFIGURE_DEPENDS src/*.h src/*.cpp)
add_custom_command(
  OUTPUT layers.checked
  COMMAND ${CMAKE_COMMAND} "-DLAYERS=${KEELSON_LAYERS}" -DROOT=${PROJECT_SOURCE_DIR}/src
          -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked
  DEPENDS ${layered_files} cmake/CheckLayers.cmake
  COMMENT "Checking that includes respect the layers"
  VERBATIM)
add_custom_target(check_layers DEPENDS layers.checked)

# keelson_library(NAME [FILE_BY_FILE] [PUBLIC libs...] [PRIVATE libs...] [TEST libs...])
#
# Builds the current folder as keelson_NAME, and its *_test.cpp files as the program NAME_test.
# FILE_BY_FILE keeps the library out of the unity build, so that its files can reuse names.
# A testing/ subfolder holds fakes and fixtures; it becomes keelson_NAME_testing.
function(keelson_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FILE_BY_FILE" "" "PUBLIC;PRIVATE;TEST")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
  file(GLOB fakes CONFIGURE_DEPENDS testing/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|/main|/testing/[^/]*)\\.cpp$")

  add_library(keelson_${name} STATIC ${sources})
  target_include_directories(keelson_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(keelson_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  add_dependencies(keelson_${name} check_layers)
  if(KEELSON_UNITY AND NOT arg_FILE_BY_FILE)
    compile_by_folder(keelson_${name})
  endif()

  if(KEELSON_TESTS AND fakes)
    add_library(keelson_${name}_testing STATIC ${fakes})
    target_link_libraries(keelson_${name}_testing PUBLIC keelson_${name} ${arg_TEST})
    list(APPEND arg_TEST keelson_${name}_testing)
  endif()
  if(KEELSON_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE keelson_${name} ${arg_TEST} GTest::gtest_main)
    # Optimizing test bodies would take longer than running them.
    target_compile_options(${name}_test PRIVATE -O0)
    compile_by_folder(${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endfunction()
