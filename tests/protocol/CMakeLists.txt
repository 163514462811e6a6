ikada_test(protocol_test SOURCES sharding_test.cc transport_test.cc LIBRARIES ikada_protocol ikada_sim_world)

find_package(nlohmann_json REQUIRED)
ikada_test(link_test SOURCES link/cipher_test.cc link/noise_test.cc link/sealed_port_test.cc
           LIBRARIES ikada_fast_cipher ikada_sim_world nlohmann_json::nlohmann_json)
