add_library(ikada_scenario scenario.cc)
target_link_libraries(ikada_scenario PUBLIC ikada_sim)

ikada_test(dataplane_test SOURCES authority_test.cc availability_test.cc durability_test.cc
                                  backup_test.cc metrics_test.cc shards_test.cc slow_path_test.cc
           LIBRARIES ikada_node ikada_scenario)

# It replaces operator new, so it is a program of its own.
ikada_test(allocation_test SOURCES allocation_test.cc LIBRARIES ikada_node ikada_sim ikada_test_programs ikada_uring)

add_subdirectory(dpdk)
