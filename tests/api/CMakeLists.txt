ikada_test(api_test SOURCES bindings_test.cc client_test.cc commands_test.cc examples_test.cc
                            shards_test.cc
                    LIBRARIES ikada_cluster_fixture Ikada::c)
target_compile_definitions(api_test PRIVATE IKADA_SOURCES="${PROJECT_SOURCE_DIR}"
                                            IKADA_C_LIBRARY="$<TARGET_FILE:ikada_c>")
add_dependencies(api_test ikada ikada-bench counter bank_transfer fenced_lock work_queue)
