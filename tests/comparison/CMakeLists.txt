# One of its cases saturates a cluster, which would starve the clusters of other tests.
add_test(NAME comparison_test
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/comparison_test.py)
set_tests_properties(comparison_test PROPERTIES RUN_SERIAL ON TIMEOUT 600 ENVIRONMENT
                     "PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;IKADA_BUILD=${PROJECT_BINARY_DIR}")
