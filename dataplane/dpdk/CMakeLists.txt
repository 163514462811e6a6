pkg_check_modules(dpdk REQUIRED IMPORTED_TARGET libdpdk)

# The network stack knows nothing of DPDK, so it is tested without a device.
add_library(ikada_ip ip/frames.cc ip/ip_port.cc ip/neighbours.cc ip/subnet.cc)
target_link_libraries(ikada_ip PUBLIC ikada_base)

# No header here includes one of DPDK's, which keeps its macros and -march from other targets.
add_library(ikada_dpdk eal.cc ethdev.cc ethdev_nic.cc open_port.cc)
target_link_libraries(ikada_dpdk PUBLIC ikada_base PRIVATE ikada_ip fmt::fmt PkgConfig::dpdk)
target_sources(ikada_dpdk PRIVATE drivers.cc)
