pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)

macro(embed path file type)
  file(READ ${file} text)
  string(APPEND assets "\n{\"${path}\", \"${type}; charset=utf-8\", R\"asset(${text})asset\"},")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endmacro()

embed(/ page/index.html text/html)
embed(/page.css page/page.css text/css)
embed(/icon.svg page/icon.svg image/svg+xml)
foreach(script charts history page)
  embed(/${script}.js page/${script}.js text/javascript)
endforeach()
embed(/alerts.yml alerts.yml text/plain)
configure_file(assets.cc.in assets.cc @ONLY)

add_library(ikada_monitor exposition.cc http_server.cc metrics.cc monitor.cc observer.cc overview.cc
                          ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
target_link_libraries(ikada_monitor PUBLIC ikada_cli ikada_listener ikada_log_pipe
                      PRIVATE absl::strings nlohmann_json::nlohmann_json PkgConfig::microhttpd
                              spdlog::spdlog)

# It is generated, and so not for the linter.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
