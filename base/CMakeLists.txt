add_library(ikada_base address.cc aligned_buffer.cc assert.cc crc32c.cc entry.cc error.cc
                       log_outline.cc membership.cc
                       io/twin_record.cc io/udp_port.cc io/waiter.cc)
target_include_directories(ikada_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(ikada_base PRIVATE PkgConfig::isal)

if(NOT IKADA_CLIENT_ONLY)
  pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)
  add_library(ikada_uring io/uring_disk.cc)
  target_link_libraries(ikada_uring PUBLIC ikada_base PRIVATE PkgConfig::uring)
endif()
