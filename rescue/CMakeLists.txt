add_library(ikada_rescue backup_reader.cc backup_writer.cc cut.cc deflate.cc download.cc examination.cc
                         mirror.cc overlay.cc seeder.cc shard_seeder.cc stopped_replica.cc)
target_link_libraries(ikada_rescue PUBLIC ikada_client ikada_dataplane ikada_uring
                                   PRIVATE ikada_node PkgConfig::isal)
