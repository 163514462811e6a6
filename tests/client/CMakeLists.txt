ikada_test(client_test SOURCES client_test.cc transaction_test.cc LIBRARIES ikada_scenario)
