// parse.h: small readers for what users type. A number must fill its whole string.
#pragma once

#include "base/base.h"

// Decimal or 0x hexadecimal, with an optional k, m, g or t. Fails on overflow.
bool parse_size(const char *text, uint64_t *size);
// A finite number, with a point for its decimal sign in every locale.
bool parse_double(const char *text, double *number);

// Returns what follows `prefix`, or NULL if `text` does not start with it.
const char *skip_prefix(const char *text, const char *prefix);

// Finds the likeliest correction of a misspelt word: set `word`, offer each valid name, and read
// `nearest`, which stays NULL if none is close.
struct spelling {
    const char *word;
    const char *nearest;
    size_t distance;
};
void spelling_offer(struct spelling *spelling, const char *name);
