ikada_test(monitor_test SOURCES log_pipe_test.cc monitor_test.cc
                        LIBRARIES ikada_monitor spdlog::spdlog)

# scripts/test unpacks promtool into tools/.
foreach(name endpoints page)
  add_test(NAME Monitor.${name} COMMAND /usr/bin/python3 -B -m unittest -v ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST Monitor.${name} PROPERTY TIMEOUT 600)
  set_property(TEST Monitor.${name} PROPERTY ENVIRONMENT_MODIFICATION
               PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
               PATH=path_list_append:${PROJECT_BINARY_DIR}/tools
               IKADA_BUILD=set:${PROJECT_BINARY_DIR})
endforeach()
