foreach(name clients copy protocol server tls)
  sql_test(${name})
endforeach()
