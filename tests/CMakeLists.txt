# Nothing here is in the default target: `test-programs` builds all that CTest runs.
add_custom_target(test-programs)

# Unit tests. Those in unit/ link base and heap alone, and run a second time under the sanitizers.
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(tenure-heap-sanitized STATIC ${heap_sources})
target_compile_options(tenure-heap-sanitized PUBLIC ${sanitize} -O1)
target_link_options(tenure-heap-sanitized PUBLIC ${sanitize})

function(add_unit_test name source library)
    add_executable(${name} "${source}" ${ARGN})
    target_link_libraries(${name} ${library} cmocka)
    add_dependencies(test-programs ${name})
    add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(unit/${name} PROPERTIES LABELS unit TIMEOUT 120)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB unit_support CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_support EXCLUDE REGEX "_test\\.c$")
foreach(source IN LISTS unit_tests)
    get_filename_component(name "${source}" NAME_WE)
    add_unit_test(${name} "${source}" tenure-heap ${unit_support})
    add_unit_test(${name}_sanitized "${source}" tenure-heap-sanitized ${unit_support})
endforeach()

# The heap's property test runs a third time, looking for data races.
add_library(tenure-heap-races STATIC ${heap_sources})
target_compile_options(tenure-heap-races PUBLIC -fsanitize=thread)
target_link_options(tenure-heap-races PUBLIC -fsanitize=thread)
add_unit_test(heap_property_test_races unit/heap_property_test.c tenure-heap-races ${unit_support})
set_tests_properties(unit/heap_property_test_races PROPERTIES PROCESSORS 2 TIMEOUT 400)

# Those in unit/vm/ may also call into the VM. As an archive, it brings only what they use.
add_library(tenure-vm-archive STATIC $<TARGET_OBJECTS:tenure-vm>)
target_link_libraries(tenure-vm-archive PUBLIC tenure-heap ffi z)
file(GLOB vm_unit_tests CONFIGURE_DEPENDS unit/vm/*_test.c)
foreach(source IN LISTS vm_unit_tests)
    get_filename_component(name "${source}" NAME_WE)
    add_unit_test(${name} "${source}" tenure-vm-archive)
endforeach()

target_link_libraries(assembler_test Zydis)

add_subdirectory(fuzz)

# End-to-end tests: run-java-test says how to write one.
file(GLOB java_tests CONFIGURE_DEPENDS java/*Test.java)
foreach(source IN LISTS java_tests)
    get_filename_component(name "${source}" NAME_WE)
    add_test(NAME java/${name}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-java-test" --build "${PROJECT_BINARY_DIR}" ${name})
    set_tests_properties(java/${name} PROPERTIES LABELS java)
endforeach()

# The memory-management rules, for each collector that Tenure has.
foreach(collector default serial parnew cms parallel g1)
    add_test(NAME rules/${collector} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/rules/check"
        --java "${PROJECT_BINARY_DIR}/jdk/bin/java" --javac "${TENURE_JDK}/bin/javac"
        --gc ${collector})
    set_tests_properties(rules/${collector} PROPERTIES LABELS rules COST 100)
endforeach()

add_test(NAME report COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/report/test-report" "${PROJECT_BINARY_DIR}")
