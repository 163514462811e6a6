# Everything that the simulator runs.
add_library(ikada_dataplane
  replica/census.cc replica/compactor.cc replica/digester.cc replica/intake.cc replica/meter.cc
  replica/peers.cc replica/raft_host.cc replica/reads.cc replica/replica.cc replica/restorer.cc
  replica/settler.cc replica/snapshot_source.cc replica/status.cc
  shards/address_book.cc
  shards/atlas.cc shards/balancer.cc shards/gossip.cc shards/shelf.cc shards/spreading.cc
  shards/tenant.cc shards/tenants.cc worker.cc)
target_link_libraries(ikada_dataplane PUBLIC ikada_protocol ikada_raft ikada_storage ikada_wal)

add_subdirectory(dpdk)

# Apart from the node, since `init` checks the same sums and does not link DPDK.
add_library(ikada_worker_options worker_options.cc)
target_link_libraries(ikada_worker_options PRIVATE ikada_dataplane)

add_library(ikada_node node.cc node_files.cc node_log.cc node_network.cc worker_thread.cc)
target_compile_definitions(ikada_node PRIVATE IKADA_VERSION="${PROJECT_VERSION}")
target_link_libraries(ikada_node PUBLIC ikada_base ikada_link ikada_worker_options
                      PRIVATE ikada_dataplane ikada_dpdk ikada_fast_cipher ikada_uring
                              spdlog::spdlog)

pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
target_link_libraries(ikada_node PRIVATE PkgConfig::systemd)
