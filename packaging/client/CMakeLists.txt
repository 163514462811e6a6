# Installs the client: its libraries as the component `client`, and what a compiler needs as `dev`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# libikada++.so: the C++ client and the libraries under it, as one. Its ABI changes between minor
# versions, unlike that of the C library.
set(parts ikada_client ikada_protocol ikada_link ikada_base)
list(TRANSFORM parts REPLACE .+ $<TARGET_OBJECTS:\\0> OUTPUT_VARIABLE objects)
add_library(ikada_cxx SHARED ${objects})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(ikada_cxx PROPERTIES OUTPUT_NAME ikada++ EXPORT_NAME client
                                           SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                           LINK_DEPENDS ${exports}
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_features(ikada_cxx PUBLIC cxx_std_20)
target_link_libraries(ikada_cxx PRIVATE ikada_client)
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
  # Exceptions pass between it and its program, so both must use the system's runtime. Only what
  # that lacks comes from the compiler's.
  find_file(SYSTEM_LIBSTDCXX libstdc++.so.6 REQUIRED NO_DEFAULT_PATH
            PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 /usr/lib)
  target_link_libraries(ikada_cxx PRIVATE ${SYSTEM_LIBSTDCXX})
endif()
target_link_options(ikada_cxx PRIVATE LINKER:--version-script=${exports},--no-undefined,--as-needed)

set_target_properties(ikada_c PROPERTIES EXPORT_NAME c)
install(TARGETS ikada_c ikada_cxx EXPORT Ikada
        LIBRARY COMPONENT client NAMELINK_COMPONENT dev
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client/include/ TYPE INCLUDE COMPONENT dev)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Ikada)
install(EXPORT Ikada NAMESPACE Ikada:: FILE IkadaConfig.cmake DESTINATION ${cmake_folder} COMPONENT dev)
write_basic_package_version_file(IkadaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/IkadaConfigVersion.cmake DESTINATION ${cmake_folder}
        COMPONENT dev)

# The paths start at the file itself, since the prefix may be chosen only when installing.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library ikada ikada++)
  configure_file(library.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT dev)
endforeach()
