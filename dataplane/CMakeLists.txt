if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/dpdk/CMakeLists.txt)
  add_subdirectory(dpdk)
endif()
