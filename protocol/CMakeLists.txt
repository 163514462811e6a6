add_subdirectory(link)

add_library(ikada_protocol commands.cc fragments.cc messages.cc transport.cc write_set.cc)
target_link_libraries(ikada_protocol PUBLIC ikada_base ikada_link)
