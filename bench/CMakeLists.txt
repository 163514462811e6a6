find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(ikada_load client_pool.cc dataset.cc driver.cc latencies.cc transfers.cc)
target_link_libraries(ikada_load PUBLIC ikada_client PRIVATE ikada_cli Boost::boost)

add_executable(ikada-bench main.cc)
target_compile_definitions(ikada-bench PRIVATE IKADA_VERSION="${PROJECT_VERSION}")
target_link_libraries(ikada-bench PRIVATE ikada_cli ikada_load CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
