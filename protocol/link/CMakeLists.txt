find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

add_library(ikada_link crypto.cc keys.cc lobby.cc noise.cc packets.cc route.cc sealed_port.cc)
target_link_libraries(ikada_link PUBLIC ikada_base PRIVATE OpenSSL::Crypto)

if(NOT IKADA_CLIENT_ONLY)
  add_library(ikada_fast_cipher fast_cipher.cc)
  target_link_libraries(ikada_fast_cipher PUBLIC ikada_link)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    find_library(ipsec_mb IPSec_MB REQUIRED)
    target_link_libraries(ikada_fast_cipher PRIVATE ${ipsec_mb})
  endif()
endif()
