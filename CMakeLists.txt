cmake_minimum_required(VERSION 3.22)
project(Tenure VERSION 0.1.0 LANGUAGES C ASM)

option(TENURE_ASSERTS "Check internal invariants at run time" OFF)
set(TENURE_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH
    "The JDK 17 whose launchers and class library Tenure uses")
if(NOT EXISTS "${TENURE_JDK}/include/jni.h")
    message(FATAL_ERROR "No JDK at ${TENURE_JDK}: install JDK 17, or set TENURE_JDK")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Java's arithmetic wraps and never fuses, and the heap is untyped memory.
add_compile_options(-O2 -g1 -Wall -Wextra -Werror -fwrapv -ffp-contract=off -fno-strict-aliasing
    -mpopcnt -ftls-model=initial-exec "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_compile_definitions(_GNU_SOURCE TENURE_ASSERTS=$<BOOL:${TENURE_ASSERTS}>)
include_directories(src include)
include_directories(SYSTEM "${TENURE_JDK}/include" "${TENURE_JDK}/include/linux")
link_libraries(m)

# The memory manager knows nothing of Java, and links without the VM.
file(GLOB_RECURSE heap_sources CONFIGURE_DEPENDS src/base/*.c src/heap/*.c)
add_library(tenure-heap STATIC ${heap_sources})

file(GLOB_RECURSE vm_sources CONFIGURE_DEPENDS src/*.c src/*.S)
file(GLOB report_sources CONFIGURE_DEPENDS src/report/*.c src/report/*.S)
list(REMOVE_ITEM vm_sources ${heap_sources} ${report_sources})
add_library(tenure-vm OBJECT ${vm_sources})
target_compile_definitions(tenure-vm PRIVATE TENURE_VERSION="${PROJECT_VERSION}")

set(exports "${PROJECT_SOURCE_DIR}/cmake/libjvm.map")
add_library(jvm SHARED $<TARGET_OBJECTS:tenure-vm>)
target_link_libraries(jvm PRIVATE tenure-heap ffi z)
target_link_options(jvm PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,noexecstack
    LINKER:-Bsymbolic LINKER:--no-undefined)
set_target_properties(jvm PROPERTIES LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/jdk/lib/server")

set(TENURE_CHART_LIBRARY /usr/share/javascript/chart.js/chart.min.js CACHE FILEPATH
    "Chart.js 3, which tenure-report puts into its pages")
add_executable(tenure-report ${report_sources})
target_link_libraries(tenure-report tenure-heap)
set_target_properties(tenure-report PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(GLOB page_files src/report/page.*)
set_source_files_properties(src/report/assets.S PROPERTIES
    COMPILE_DEFINITIONS CHART_LIBRARY="${TENURE_CHART_LIBRARY}"
    OBJECT_DEPENDS "${page_files};${TENURE_CHART_LIBRARY}")

include(cmake/JdkFolder.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${TENURE_JDK}/release"
    packaging/tenure packaging/jshell)
tenure_lay_out_jdk("${TENURE_JDK}" "${PROJECT_BINARY_DIR}" jdk)

set(boot_image "${PROJECT_BINARY_DIR}/jdk/lib/server/boot.image")
add_custom_command(OUTPUT "${boot_image}" DEPENDS jvm
    COMMAND "${CMAKE_COMMAND}" -E env --unset=JAVA_TOOL_OPTIONS --unset=_JAVA_OPTIONS
            --unset=JDK_JAVA_OPTIONS jdk/bin/java -Xint -Xshare:dump)
add_custom_target(boot-image ALL DEPENDS "${boot_image}")

install(FILES "${boot_image}" DESTINATION lib/tenure/lib/server)
install(TARGETS tenure-report)
install(TARGETS jvm LIBRARY DESTINATION lib/tenure/lib/server)
install(CODE "
    include([[${PROJECT_SOURCE_DIR}/cmake/JdkFolder.cmake]])
    set(prefix \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")
    tenure_lay_out_jdk([[${TENURE_JDK}]] \"\${prefix}\" lib/tenure)")
include(cmake/Package.cmake)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
