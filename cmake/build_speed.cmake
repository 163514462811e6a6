# Shortens a build with GCC by precompiling common headers and collecting garbage less often.
# Included after all targets are defined. A compiler cache does better without either.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_COMPILER_LAUNCHER
   OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
  return()
endif()

# Makes the target `name`, which precompiles the headers with the flags of the target `model`.
# Further arguments are libraries whose flags it needs too.
function(add_precompiled_header name model)
  # Not <filesystem> or <iomanip>: argument-dependent lookup would find std::quoted everywhere.
  set(headers algorithm array atomic charconv chrono deque functional list map memory optional set
              span string thread tuple unordered_map variant vector tl/expected.hpp)
  set(libraries tl::expected ${ARGN})
  if(GTest::gmock IN_LIST libraries)
    list(APPEND headers gmock/gmock.h)
  endif()
  list(TRANSFORM headers REPLACE .+ "#include <\\0>\n")
  string(CONCAT includes ${headers})

  # clang-tidy sees none of them, so it still finds a file that lacks an #include.
  set(stem ${PROJECT_BINARY_DIR}/precompiled/${name})
  file(CONFIGURE OUTPUT ${stem}.h CONTENT "#ifndef __clang__\n${includes}#endif\n")
  file(CONFIGURE OUTPUT ${stem}.cc CONTENT "")
  add_library(${name} OBJECT ${stem}.cc)
  target_precompile_headers(${name} PRIVATE ${stem}.h)
  target_link_libraries(${name} PRIVATE ${libraries})
  foreach(property COMPILE_OPTIONS POSITION_INDEPENDENT_CODE)
    get_property(value TARGET ${model} PROPERTY ${property})
    set_property(TARGET ${name} PROPERTY ${property} ${value})
  endforeach()
endfunction()

# Targets with the same flags share one precompiled header.
function(speed_up target)
  foreach(property COMPILE_OPTIONS LINK_LIBRARIES POSITION_INDEPENDENT_CODE SOURCES TYPE)
    get_property(${property} TARGET ${target} PROPERTY ${property})
  endforeach()
  # DPDK brings flags of its own, and C cannot read a header of C++.
  if(NOT TYPE MATCHES "EXECUTABLE|STATIC|OBJECT" OR PkgConfig::dpdk IN_LIST LINK_LIBRARIES
     OR SOURCES MATCHES "\\.c(;|$)")
    return()
  endif()
  list(FILTER LINK_LIBRARIES INCLUDE REGEX "^GTest::gmock$")
  string(MD5 flags "${COMPILE_OPTIONS} ${POSITION_INDEPENDENT_CODE} ${LINK_LIBRARIES}")
  if(NOT TARGET pch_${flags})
    add_precompiled_header(pch_${flags} ${target} ${LINK_LIBRARIES})
  endif()
  target_precompile_headers(${target} REUSE_FROM pch_${flags})
  # Where the header does not fit, GCC says so and reads the text. The heap's size is in KiB.
  target_compile_options(${target} PRIVATE -Wno-error=invalid-pch --param=ggc-min-heapsize=1048576)
endfunction()

function(speed_up_folder folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    speed_up(${target})
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    speed_up_folder(${subfolder})
  endforeach()
endfunction()

speed_up_folder(${PROJECT_SOURCE_DIR})
