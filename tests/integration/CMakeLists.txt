add_library(ikada_cluster_fixture fixture.cc writer.cc)
target_compile_options(ikada_cluster_fixture PRIVATE -O1)
target_link_libraries(ikada_cluster_fixture PUBLIC ikada_test_programs ikada_load ikada_node)

find_package(nlohmann_json REQUIRED)
ikada_test(integration_test
           SOURCES bad_input_test.cc bench_test.cc commands_test.cc crowd_test.cc keys_test.cc
                   member_limits_test.cc membership_test.cc replication_test.cc shards_test.cc
                   space_test.cc storage_fault_test.cc workers_test.cc
           LIBRARIES ikada_cluster_fixture nlohmann_json::nlohmann_json)
add_dependencies(integration_test ikada ikada-bench)
set_property(SOURCE keys_test.cc PROPERTY COMPILE_DEFINITIONS
             IKADA_NOISE_CLIENT="${CMAKE_CURRENT_SOURCE_DIR}/noise_client.py")
