# Outside the fuzz preset these are only compiled, which keeps them in step with the code.
foreach(target frame link log page request sql_wire)
  if(IKADA_FUZZ)
    add_executable(fuzz_${target} ${target}.cc)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${target} OBJECT ${target}.cc)
    target_compile_options(fuzz_${target} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${target} PRIVATE ikada_ip ikada_raft ikada_sim_world ikada_storage
                                               ikada_wal)
endforeach()
target_link_libraries(fuzz_sql_wire PRIVATE ikada_sql_wire)
