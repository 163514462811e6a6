find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# All but the node itself, so that tests and the benchmark need not link DPDK.
add_library(ikada_cli
  add_member.cc advice.cc cluster.cc data.cc dev.cc diagnosis.cc draft_file.cc dump.cc exit.cc
  facts.cc folders.cc init.cc input.cc json.cc json_input.cc key_files.cc keys.cc members.cc
  memif_mesh.cc new_file.cc node_options.cc process.cc progress.cc status.cc survey.cc text.cc
  verify.cc virtual_network.cc)
target_link_libraries(ikada_cli PUBLIC ikada_client fmt::fmt
                                PRIVATE absl::cleanup Boost::boost nlohmann_json::nlohmann_json)
target_sources(ikada_cli PRIVATE sql_options.cc sql_url.cc)
target_sources(ikada_cli PRIVATE cluster_survey.cc mover.cc planner.cc shards.cc)
target_link_libraries(ikada_cli PRIVATE ikada_worker_options)
add_subdirectory(doctor)

add_library(ikada_listener listener.cc)
target_link_libraries(ikada_listener PRIVATE ikada_base spdlog::spdlog)

add_library(ikada_log_pipe log_pipe.cc)
target_link_libraries(ikada_log_pipe PRIVATE ikada_base Boost::boost spdlog::spdlog)
add_subdirectory(monitor)

add_executable(ikada backup.cc inspect.cc main.cc recover.cc restore.cc seeding.cc serve.cc
                     survivors.cc)
target_compile_definitions(ikada PRIVATE IKADA_VERSION="${PROJECT_VERSION}")
target_link_libraries(ikada PRIVATE ikada_cli ikada_monitor ikada_node ikada_rescue CLI11::CLI11
                                    spdlog::spdlog)
target_sources(ikada PRIVATE sql_service.cc)
target_link_libraries(ikada PRIVATE ikada_sql_wire)
