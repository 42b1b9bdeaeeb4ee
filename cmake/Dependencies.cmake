find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto SSL)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
find_library(SNAPPY_LIBRARY snappy REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

# Much of what one thread allocates, another frees, and glibc's malloc takes a lock for that. The
# other builds leave the choice to their sanitizers.
set(ALLOCATOR $<$<CONFIG:Release>:${MIMALLOC_LIBRARY}>)

if(KEELSON_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()
