# A C program that embeds the VM, as a launcher other than the JDK's would.
add_executable(invocation_test invocation_test.c)
target_link_libraries(invocation_test jvm cmocka)
add_dependencies(test-programs invocation_test)
add_test(NAME jni/invocation_test COMMAND invocation_test)
set_tests_properties(jni/invocation_test PROPERTIES LABELS unit TIMEOUT 120)
