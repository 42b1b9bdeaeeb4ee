# Most of a file's compile time goes on headers and templates that its neighbours share. So each
# folder of a target is compiled as one unit, and the private names in it must differ.
#
# CMake's own UNITY_BUILD includes by absolute path, so checkouts could not share their ccache.
function(compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(own_options)
      list(APPEND units ${source})
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    list(APPEND folders ${folder})
    string(APPEND includes_${folder} "#include \"${source}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${target}/${folder}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${includes_${folder}}")
    list(APPEND units ${unit})
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES ${units})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # GCC takes an included file for a header, in which a type with internal linkage is a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
