# Installs the component `server`, and describes a Debian package for each component.
include(GNUInstallDirs)

install(TARGETS ikada ikada-bench COMPONENT server)
install(FILES ikada@.service DESTINATION lib/systemd/system COMPONENT server)
install(FILES sysusers.conf DESTINATION lib/sysusers.d RENAME ikada.conf COMPONENT server)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/ikada
        COMPONENT server)

# DPDK loads its drivers at run time, so dpkg-shlibdeps cannot find them. Debian ends their names
# with the version of their ABI, which each November's release raises.
set(drivers bus-pci bus-vdev mempool-ring
            net-af-packet net-af-xdp net-memif net-tap net-virtio
            net-bnxt net-e1000- net-ena net-i40e net-iavf net-ice net-igc net-ixgbe net-mlx5-)
string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" release ${dpdk_VERSION})
math(EXPR dpdk_abi "${CMAKE_MATCH_1} + ${CMAKE_MATCH_2} / 11")
list(TRANSFORM drivers REPLACE .+ librte-\\0${dpdk_abi})
list(JOIN drivers ", " drivers)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Ikada project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "replicated, ordered key-value store")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Or the packages would give /usr and its folders the modes of the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME ikada)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION database)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The node and its command line, ikada-bench, and a systemd unit.")
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "${drivers}, systemd | systemd-sysusers, tzdata")
set(CPACK_DEBIAN_SERVER_PACKAGE_SUGGESTS "driverctl, ethtool, iproute2")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)

set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME libikada1)
set(CPACK_DEBIAN_CLIENT_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The client libraries for C and C++.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)

set(CPACK_DEBIAN_DEV_PACKAGE_NAME libikada-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The client's headers, and its files for CMake and pkg-config.")
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "libikada1 (= ${PROJECT_VERSION})")

include(CPack)
