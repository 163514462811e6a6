cmake_minimum_required(VERSION 3.25)
project(Ikada VERSION 0.1.0 LANGUAGES CXX)

include(CMakeDependentOption)
option(IKADA_TESTS "Build the tests and the simulator" ON)
option(IKADA_INSTALL "Add the rules for `cmake --install` and CPack" ${PROJECT_IS_TOP_LEVEL})
# A project that includes this one gets the client alone.
cmake_dependent_option(IKADA_CLIENT_ONLY "Build only the client libraries, which need no DPDK or liburing"
                       OFF PROJECT_IS_TOP_LEVEL ON)

# Optimised, unless the builder has said otherwise.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)

find_package(PkgConfig REQUIRED)
find_package(tl-expected REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

foreach(folder base protocol client)
  add_subdirectory(${folder})
endforeach()
if(IKADA_INSTALL)
  add_subdirectory(packaging/client)
endif()
if(IKADA_CLIENT_ONLY)
  return()
endif()

find_package(absl REQUIRED)
find_package(Boost REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

foreach(folder raft wal storage dataplane rescue sql cli bench bench/floor bench/micro examples)
  add_subdirectory(${folder})
endforeach()

if(IKADA_INSTALL)
  add_subdirectory(packaging)
endif()

if(IKADA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/build_speed.cmake)
