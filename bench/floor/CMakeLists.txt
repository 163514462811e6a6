pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)

# It shares no I/O code with Ikada, so that a slow port or disk layer cannot lower the floor.
add_executable(ikada-floor main.cc node.cc wire.cc)
target_link_libraries(ikada-floor PRIVATE ikada_base fmt::fmt PkgConfig::uring)
