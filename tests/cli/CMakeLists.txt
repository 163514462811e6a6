add_library(ikada_test_programs program.cc)
target_compile_definitions(ikada_test_programs PRIVATE IKADA_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_compile_options(ikada_test_programs PRIVATE -O1)
target_link_libraries(ikada_test_programs PUBLIC ikada_cli GTest::gmock)

ikada_test(cli_test SOURCES doctor_test.cc planner_test.cc process_test.cc settings_test.cc survey_test.cc usage_test.cc
                    LIBRARIES ikada_test_programs)
add_dependencies(cli_test ikada)
