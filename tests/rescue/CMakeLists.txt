ikada_test(rescue_test SOURCES backup_test.cc commands_test.cc fixtures_test.cc
                       LIBRARIES ikada_rescue ikada_cluster_fixture)
target_compile_definitions(rescue_test PRIVATE IKADA_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
add_dependencies(rescue_test ikada)
