find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

add_library(ikada_link crypto.cc keys.cc lobby.cc noise.cc packets.cc route.cc sealed_port.cc)
target_link_libraries(ikada_link PUBLIC ikada_base PRIVATE OpenSSL::Crypto)
