find_package(GTest REQUIRED GLOBAL)
include(GoogleTest)

# ikada_test(NAME SOURCES ... LIBRARIES ...) builds one test program and registers its cases.
function(ikada_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O1)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${name} DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

foreach(folder sim base protocol raft wal storage client dataplane cli bench comparison integration rescue
               fuzz api monitor install sql faults)
  add_subdirectory(${folder})
endforeach()
