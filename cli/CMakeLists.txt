find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# All but the node itself, so that tests and the benchmark need not link DPDK.
add_library(ikada_cli
  add_member.cc advice.cc client_settings.cc cluster.cc cluster_survey.cc data.cc dev.cc diagnosis.cc
  draft_file.cc dump.cc exit.cc facts.cc folders.cc init.cc input.cc json.cc json_fields.cc
  json_input.cc json_output.cc key_files.cc keys.cc members.cc memif_mesh.cc mover.cc new_file.cc
  node_options.cc planner.cc process.cc progress.cc shards.cc sql_options.cc sql_url.cc status.cc
  survey.cc text.cc verify.cc virtual_network.cc)
target_link_libraries(ikada_cli
  PUBLIC ikada_client fmt::fmt
  PRIVATE absl::cleanup Boost::boost ikada_worker_options nlohmann_json::nlohmann_json)
add_subdirectory(doctor)

add_library(ikada_listener listener.cc)
target_link_libraries(ikada_listener PRIVATE ikada_base spdlog::spdlog)

add_library(ikada_log_pipe log_pipe.cc)
target_link_libraries(ikada_log_pipe PRIVATE ikada_base Boost::boost spdlog::spdlog)
add_subdirectory(monitor)

add_executable(ikada backup.cc client_parser.cc folder_parser.cc inspect.cc main.cc recover.cc
                     restore.cc seeding.cc serve.cc sql_service.cc survivors.cc)
target_compile_definitions(ikada PRIVATE IKADA_VERSION="${PROJECT_VERSION}")
target_link_libraries(ikada PRIVATE ikada_cli ikada_monitor ikada_node ikada_rescue ikada_sql_wire
                                    CLI11::CLI11 spdlog::spdlog)
