ikada_test(integration_test
           SOURCES bad_input_test.cc commands_test.cc fixture.cc membership_test.cc
                   replication_test.cc storage_fault_test.cc writer.cc
           LIBRARIES ikada_test_programs ikada_load ikada_node)
add_dependencies(integration_test ikada ikada-bench)
