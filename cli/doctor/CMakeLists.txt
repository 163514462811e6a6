target_sources(ikada_cli PRIVATE disks.cc examination.cc host.cc machine.cc network.cc)
target_link_libraries(ikada_cli PRIVATE ikada_ip ikada_uring absl::strings)
