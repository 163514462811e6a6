enable_language(C)

add_executable(counter counter.c)
target_link_libraries(counter PRIVATE Ikada::c)

foreach(example bank_transfer fenced_lock work_queue)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE Ikada::client)
endforeach()

set_target_properties(counter bank_transfer fenced_lock work_queue
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples)
