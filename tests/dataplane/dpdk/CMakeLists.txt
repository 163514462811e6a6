pkg_check_modules(dpdk REQUIRED IMPORTED_TARGET libdpdk)

add_library(ikada_model_frames model_frames.cc)
target_link_libraries(ikada_model_frames PUBLIC ikada_ip)

ikada_test(ip_test
  SOURCES frames_test.cc ip_port_test.cc neighbours_test.cc rings_test.cc subnet_test.cc
  LIBRARIES ikada_model_frames numa)

ikada_test(dpdk_test
  SOURCES ethdev_nic_test.cc interface_test.cc kernel_peer_test.cc memif_test.cc
  LIBRARIES ikada_dpdk ikada_model_frames PkgConfig::dpdk)
# Tests stand in for what no virtual device here does: take flow rules, or fill two rings.
target_link_options(dpdk_test PRIVATE
  LINKER:--wrap=rte_flow_create,--wrap=rte_flow_flush,--wrap=rte_eth_rx_queue_setup)
# Reading a device's configuration back is experimental in DPDK 22.11.
set_property(SOURCE kernel_peer_test.cc PROPERTY COMPILE_DEFINITIONS ALLOW_EXPERIMENTAL_API)
