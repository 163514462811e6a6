# libikada.so: the C interface, with the C++ client inside it and out of sight.
add_library(ikada_c SHARED client.cc result.cc transactions.cc)
add_library(Ikada::c ALIAS ikada_c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(ikada_c PROPERTIES OUTPUT_NAME ikada SOVERSION 1 LINK_DEPENDS ${exports}
                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(ikada_c PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client/include>)
target_link_libraries(ikada_c PRIVATE ikada_client)
target_link_options(ikada_c PRIVATE LINKER:--version-script=${exports},--no-undefined,--as-needed)

# Nothing outside can replace their functions, so the compiler may still inline them.
foreach(part ikada_base ikada_link ikada_protocol ikada_client)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
endforeach()
