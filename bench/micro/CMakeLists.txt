option(IKADA_PEERS "Build LMDB and RocksDB into ikada-micro" OFF)
find_package(benchmark REQUIRED)

add_executable(ikada-micro main.cc scratch.cc checksum.cc seal.cc frames.cc ip.cc raft.cc log.cc
                           tree.cc tree_ikada.cc workers.cc)
target_link_libraries(ikada-micro PRIVATE ikada_ip ikada_link ikada_raft ikada_fast_cipher ikada_storage ikada_uring
                                          ikada_wal ikada_client ikada_dataplane
                                          ikada_worker_options benchmark::benchmark)

# Each suite takes in the names of the folder that it measures.
set_target_properties(ikada-micro PROPERTIES UNITY_BUILD OFF)

if(IKADA_PEERS)
  pkg_check_modules(peers REQUIRED IMPORTED_TARGET lmdb rocksdb)
  target_sources(ikada-micro PRIVATE tree_lmdb.cc tree_rocksdb.cc)
  target_link_libraries(ikada-micro PRIVATE PkgConfig::peers)
endif()
