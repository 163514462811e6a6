add_library(ikada_storage allocator.cc buffer_pool.cc cell_list.cc checkpointer.cc claims.cc
                          frame_stock.cc locks.cc node.cc
                          page_writer.cc participant.cc queries.cc scrubber.cc sessions.cc
                          state_machine.cc snapshots.cc store.cc transactor.cc tree.cc
                          tree_reader.cc values.cc)
target_link_libraries(ikada_storage PUBLIC ikada_protocol Boost::headers absl::btree absl::flat_hash_map)
