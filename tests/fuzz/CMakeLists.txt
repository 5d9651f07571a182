# libFuzzer targets, which `run` builds and starts. They link the layers below the runtime.
file(GLOB_RECURSE class_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/class/*.c")
add_library(tenure-fuzzed STATIC ${heap_sources} ${class_sources})
target_compile_options(tenure-fuzzed PUBLIC -O1 ${sanitize} -fsanitize=fuzzer-no-link)
target_link_options(tenure-fuzzed PUBLIC ${sanitize} -fsanitize=fuzzer)
set_target_properties(tenure-fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source IN LISTS fuzzers)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    target_compile_definitions(${name} PRIVATE JDK_HOME="${TENURE_JDK}")
    target_link_libraries(${name} tenure-fuzzed)
endforeach()
