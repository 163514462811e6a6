# sql_test(NAME) registers NAME_test.py of the current folder, which may import sql_cluster.
function(sql_test name)
  add_test(NAME Sql.${name} COMMAND /usr/bin/python3 -B -m unittest -v ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST Sql.${name} PROPERTY TIMEOUT 600)
  set_property(TEST Sql.${name} PROPERTY ENVIRONMENT_MODIFICATION
               PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
               PYTHONPATH=set:${PROJECT_SOURCE_DIR}/tests/sql:${PROJECT_SOURCE_DIR}/tests/monitor)
endfunction()

ikada_test(sql_storage_test SOURCES storage_test.cc
                            LIBRARIES absl::function_ref ikada_cluster_fixture ikada_sql)

foreach(name differential engine isolation logic)
  sql_test(${name})
endforeach()

add_subdirectory(wire)
