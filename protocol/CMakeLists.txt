add_subdirectory(link)

add_library(ikada_protocol authority.cc commands.cc fragments.cc messages.cc sharding.cc transport.cc
                           two_phase.cc write_set.cc)
target_link_libraries(ikada_protocol PUBLIC ikada_base ikada_link)
