ikada_test(bench_test SOURCES bench_test.cc workload_test.cc LIBRARIES ikada_load)
