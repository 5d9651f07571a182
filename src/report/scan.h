// scan.h: the pieces of text that GC logs of every format share.
//
// A function that takes `const char **at` moves it past what it read, and only if it succeeds.
#pragma once

#include <string.h>

#include "report/event.h"

ALWAYS_INLINE bool scan_word(const char **at, const char *word) {
    bool found = **at == *word && strncmp(*at, word, strlen(word)) == 0;
    if (found) *at += strlen(word);
    return found;
}

// The decimal sign is a point or, from a VM in some locales, a comma.
bool scan_number(const char **at, double *number);
// 12K, 3.5M or 0.0B.
bool scan_size(const char **at, double *bytes);
// BEFORE->AFTER, where either may be followed by a capacity or a percentage in parentheses.
bool scan_change(const char **at, struct occupancy *occupancy);
// 2024-05-01T12:00:00.000+0200, as seconds since 1970.
bool scan_date(const char **at, double *seconds);
// Copies what is between a pair of parentheses, which may nest.
bool scan_parentheses(const char **at, char name[LONGEST_NAME + 1]);

// The name of a generation, or Metaspace. It sets *collector if the name tells that.
bool scan_area(const char **at, enum area *area, const char **collector);
// A line of the tenuring distribution.
bool scan_age_line(const char *line, struct age_table *ages);

// Where the number that ends at `end` starts, if it is no earlier than `line`.
const char *number_start(const char *line, const char *end);
