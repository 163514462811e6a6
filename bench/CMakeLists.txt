find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(ikada_load client_pool.cc dataset.cc distributions.cc driver.cc generator.cc
                       latencies.cc loading.cc loopback_network.cc operations.cc plan.cc plot.cc
                       shared_network.cc socket_network.cc)
target_link_libraries(ikada_load PUBLIC ikada_client PRIVATE ikada_cli ikada_fast_cipher Boost::boost)

add_executable(ikada-bench dpdk_host.cc main.cc options.cc report.cc)
target_compile_definitions(ikada-bench PRIVATE IKADA_VERSION="${PROJECT_VERSION}")
target_link_libraries(ikada-bench PRIVATE ikada_cli ikada_dpdk ikada_load CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
