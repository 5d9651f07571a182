// unit.h: cmocka, with the headers that it needs first, and scratch files.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/base.h"

#define TEST(name) static void name(UNUSED void **state)

#define assert_contains(text, part) \
    (strstr(text, part) ? (void)0 : (void)({ fail_msg("\"%s\" lacks \"%s\"", text, part); }))

// A test that runs in an empty working folder of its own.
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

// Makes the missing folders too.
void write_file(const char *path, const char *contents);
void assert_file_equal(const char *path, const char *expected);
