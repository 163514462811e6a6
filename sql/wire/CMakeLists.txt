find_package(Boost REQUIRED COMPONENTS context)
find_package(OpenSSL 3 REQUIRED COMPONENTS SSL)

add_library(ikada_sql_wire
  channel.cc conversation.cc copy_reader.cc copy_writer.cc coroutine.cc login.cc loop.cc replies.cc
  requests.cc responder.cc scram.cc server.cc stream.cc tls.cc)
target_link_libraries(ikada_sql_wire PUBLIC ikada_sql
                      PRIVATE absl::cleanup absl::strings Boost::context fmt::fmt OpenSSL::SSL)
target_compile_options(ikada_sql_wire PRIVATE -Wno-subobject-linkage) # as in client/
