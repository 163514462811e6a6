cmake_minimum_required(VERSION 4.4)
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

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Ikada needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "If the build folder is older than your GCC 16, delete its CMakeCache.txt.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
# Debian's Abseil includes <ciso646>, which only warns.
add_compile_options(-Wno-cpp)

# The files are small beside the headers that they share, so a target's are compiled in groups. No
# two files of a target may give one name to different things.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(--param=ggc-min-heapsize=1048576) # in KiB, before it collects garbage
endif()

# Debian 12's C++ library is older than the compiler's, so each program and library carries its own,
# out of sight of Debian's. Sanitizers need the shared one.
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  add_link_options(-static-libstdc++ LINKER:--exclude-libs=libstdc++.a)
  # So is its libgcc_s. The unwinder must be shared, but the arithmetic helpers need not be.
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -l:libstdc++.a -lgcc")
endif()

find_package(PkgConfig REQUIRED)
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
