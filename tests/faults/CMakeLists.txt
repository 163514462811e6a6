find_package(CLI11 REQUIRED)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)

add_executable(ikada-faults ballast.cc host.cc live_arena.cc main.cc nemesis.cc operator.cc
                            rounds.cc sql_workload.cc switch.cc testbed.cc)
target_compile_options(ikada-faults PRIVATE -O1)
target_link_libraries(ikada-faults PRIVATE ikada_test_programs ikada_workloads CLI11::CLI11
                                           absl::cleanup PkgConfig::libpq)
add_dependencies(ikada-faults ikada)

foreach(port socket dpdk)
  add_test(NAME Faults.${port} COMMAND ikada-faults --port ${port} --seed 1 --rounds 5)
  set_tests_properties(Faults.${port} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
