cmake_minimum_required(VERSION 3.25)
project(Keelson VERSION 0.1.0 LANGUAGES CXX)

option(KEELSON_TESTS "Build the unit tests, the simulator and the benchmark's client" ON)
option(KEELSON_UNITY "Compile the program folder by folder, as the tests are, which halves a build" ON)
option(KEELSON_FUZZ "Link the fuzz targets with libFuzzer, which needs Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Designated initializers that leave fields at their defaults are how we build messages.
add_compile_options(-Wall -Wextra -Werror -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers)
# GCC 12 reports these inside the standard library once it optimizes (bugs 105329 and 80635).
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
else()
  # Clang reports libstdc++ 12's own use of get_temporary_buffer, in stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # With a base directory, every checkout on the machine shares one cache. Python sets a locale
  # where there is none, which must not make a build that it starts begin afresh.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
                                  CCACHE_SLOPPINESS=locale ${CCACHE})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)
include(cmake/Layers.cmake)

foreach(layer IN LISTS KEELSON_LAYERS)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/Packaging.cmake)

if(KEELSON_TESTS)
  add_subdirectory(tests/sim)
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/protocol)
  add_subdirectory(bench)
endif()
