ikada_test(base_test SOURCES io_test.cc vocabulary_test.cc
           LIBRARIES ikada_sim_world ikada_test_programs ikada_uring)
