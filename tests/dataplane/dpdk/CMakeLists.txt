pkg_check_modules(dpdk REQUIRED IMPORTED_TARGET libdpdk)

add_library(ikada_model_frames model_frames.cc)
target_link_libraries(ikada_model_frames PUBLIC ikada_ip)

ikada_test(ip_test
  SOURCES frames_test.cc ip_port_test.cc neighbours_test.cc subnet_test.cc
  LIBRARIES ikada_model_frames)

ikada_test(dpdk_test
  SOURCES ethdev_nic_test.cc kernel_peer_test.cc memif_test.cc open_port_test.cc
  LIBRARIES ikada_dpdk ikada_model_frames PkgConfig::dpdk)
