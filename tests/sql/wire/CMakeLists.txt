foreach(name clients copy exchanges protocol server tls)
  sql_test(${name})
endforeach()
