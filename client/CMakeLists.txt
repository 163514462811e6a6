add_library(ikada_client admin.cc client.cc core.cc read_lane.cc router.cc socket.cc write_lane.cc)
add_library(Ikada::client ALIAS ikada_client)
target_include_directories(ikada_client PUBLIC include)
target_link_libraries(ikada_client PUBLIC ikada_protocol)
