# CTest reads this after it has listed the tests. Wine tells no thread's state, so there the checker knows a busy loop
# only by the processor time that it gets, which other tests would take from it.
set(watching_a_loop ${plugboard-tests_TESTS})
list(FILTER watching_a_loop INCLUDE REGEX "no_busy_loop")
set_tests_properties(${watching_a_loop} PROPERTIES RUN_SERIAL ON)
