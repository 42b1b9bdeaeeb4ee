keelson_library(protocol FILE_BY_FILE PUBLIC keelson_base absl::function_ref
                PRIVATE absl::strings nlohmann_json ${ISAL_LIBRARY} ZLIB::ZLIB
                        ${LZ4_LIBRARY} ${SNAPPY_LIBRARY} ${ZSTD_LIBRARY})

set(generated ${PROJECT_BINARY_DIR}/generated)
target_include_directories(keelson_protocol PUBLIC ${generated})

file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/codegen/*.py)
file(GLOB definitions CONFIGURE_DEPENDS definitions/*.def)
foreach(definition IN LISTS definitions)
  cmake_path(GET definition STEM stem)
  set(outputs ${generated}/protocol/${stem}.h ${generated}/protocol/${stem}.cpp)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND Python3::Interpreter -B -m codegen ${definition} ${generated}/protocol
    DEPENDS ${definition} ${generator}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Generating codecs for ${stem}")
  target_sources(keelson_protocol PRIVATE ${outputs})
  list(APPEND all_outputs ${outputs})
endforeach()

# For tools that read the sources without building them.
add_custom_target(generate DEPENDS ${all_outputs})
add_dependencies(keelson_protocol generate)
