ikada_test(storage_test SOURCES state_machine_test.cc store_test.cc transaction_test.cc two_phase_test.cc
           LIBRARIES ikada_sim)
