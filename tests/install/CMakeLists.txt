# Never built: this gives the linter a command for it.
add_library(consumer_exceptions OBJECT EXCLUDE_FROM_ALL consumer/exceptions.cc)
target_link_libraries(consumer_exceptions PRIVATE ikada_client)

# No outside program could load a sanitized library.
if(NOT IKADA_INSTALL OR CMAKE_CXX_FLAGS MATCHES sanitize)
  return()
endif()

function(install_test name script)
  add_test(NAME Install.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(Install.${name} PROPERTIES ENVIRONMENT IKADA_BUILD=${PROJECT_BINARY_DIR}
                                                  SKIP_RETURN_CODE 77 TIMEOUT 900 ${ARGN})
endfunction()

install_test(PackagesAreMade make-packages FIXTURES_SETUP packages)
install_test(PackagesServeUnderSystemd boot-container FIXTURES_REQUIRED packages)

install_test(ClientsBuildFromAGitUrlAndAPrefix build-clients FIXTURES_SETUP clients)
install_test(ThoseClientsWork run-clients FIXTURES_REQUIRED clients)
