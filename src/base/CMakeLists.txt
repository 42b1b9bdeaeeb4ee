keelson_library(base
  PUBLIC fmt::fmt tl::expected absl::any_invocable absl::inlined_vector absl::hash
  PRIVATE absl::strings spdlog::spdlog)
target_compile_definitions(keelson_base PRIVATE KEELSON_VERSION="${PROJECT_VERSION}")
