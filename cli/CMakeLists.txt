find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# All but the node itself, so that tests and the benchmark need not link DPDK.
add_library(ikada_cli add_member.cc advice.cc cluster.cc data.cc dev.cc exit.cc folders.cc init.cc
                      json.cc members.cc node_options.cc process.cc status.cc survey.cc text.cc
                      verify.cc virtual_network.cc memif_mesh.cc)
target_sources(ikada_cli PRIVATE dump.cc input.cc json_input.cc key_files.cc keys.cc new_file.cc
                                 progress.cc)
target_sources(ikada_cli PRIVATE diagnosis.cc)
target_link_libraries(ikada_cli PUBLIC ikada_client fmt::fmt
                                PRIVATE absl::cleanup Boost::boost nlohmann_json::nlohmann_json)
add_subdirectory(doctor)

add_library(ikada_log_pipe log_pipe.cc)
target_link_libraries(ikada_log_pipe PRIVATE ikada_base Boost::boost spdlog::spdlog)
add_subdirectory(monitor)

add_executable(ikada main.cc serve.cc)
target_compile_definitions(ikada PRIVATE IKADA_VERSION="${PROJECT_VERSION}")
target_link_libraries(ikada PRIVATE ikada_cli ikada_monitor ikada_node CLI11::CLI11 spdlog::spdlog)

target_sources(ikada_cli PRIVATE draft_file.cc facts.cc)
target_sources(ikada PRIVATE backup.cc inspect.cc recover.cc restore.cc seeding.cc)
target_link_libraries(ikada PRIVATE ikada_rescue)
