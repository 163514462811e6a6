ikada_test(wal_test SOURCES log_test.cc LIBRARIES ikada_sim)
