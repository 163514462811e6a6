pkg_check_modules(dpdk REQUIRED IMPORTED_TARGET libdpdk)
pkg_check_modules(numa REQUIRED IMPORTED_TARGET numa)

# The network stack and the rings know nothing of DPDK, so they are tested without a device.
add_library(ikada_ip ip/frames.cc ip/ip_port.cc ip/ip_stack.cc ip/neighbours.cc ip/subnet.cc
                     numa.cc rings/exchange.cc rings/line.cc)
target_link_libraries(ikada_ip PUBLIC ikada_base PRIVATE PkgConfig::numa)

# No header here includes one of DPDK's, which keeps its macros and -march from other targets.
add_library(ikada_dpdk buffers.cc captured_log.cc control_gate.cc drivers.cc eal.cc ethdev.cc
                       ethdev_nic.cc interface.cc memif.cc steering.cc)
target_link_libraries(ikada_dpdk PUBLIC ikada_ip PRIVATE fmt::fmt PkgConfig::dpdk)

# Callbacks on the control thread are experimental in DPDK 22.11, and later meant for drivers.
set_property(SOURCE control_gate.cc PROPERTY COMPILE_DEFINITIONS
             ALLOW_EXPERIMENTAL_API ALLOW_INTERNAL_API)
