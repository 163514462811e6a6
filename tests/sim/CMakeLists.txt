add_library(ikada_sim_world sim_disk.cc sim_link.cc sim_network.cc)
target_link_libraries(ikada_sim_world PUBLIC ikada_base ikada_link)

add_library(ikada_workloads linearizability.cc serializability.cc txn_workload.cc workload.cc)
target_link_libraries(ikada_workloads PUBLIC ikada_client fmt::fmt)

add_library(ikada_sim cluster.cc damage.cc elections.cc nemesis.cc operator.cc safety.cc sim_node.cc
                      simulation.cc)
target_link_libraries(ikada_sim PUBLIC ikada_sim_world ikada_workloads ikada_dataplane)

find_package(CLI11 REQUIRED)
add_executable(ikada-sim main.cc)
target_link_libraries(ikada-sim PRIVATE ikada_sim CLI11::CLI11)
add_test(NAME Simulator.Seeds1To300Pass COMMAND ikada-sim --seeds 1..300 --require-coverage)

ikada_test(sim_test SOURCES sim_test.cc LIBRARIES ikada_sim)
