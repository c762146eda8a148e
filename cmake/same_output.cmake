# cmake -D expected=PROGRAM -D actual=PROGRAM -P same_output.cmake
# Fails unless both programs succeed and print the same text.
foreach(program IN ITEMS expected actual)
    execute_process(COMMAND "${${program}}" OUTPUT_VARIABLE ${program}_text COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(expected_text STREQUAL "" OR NOT actual_text STREQUAL expected_text)
    message("${expected} printed:\n${expected_text}\n${actual} printed:\n${actual_text}")
    message(FATAL_ERROR "The two must print the same, and not nothing.")
endif()
