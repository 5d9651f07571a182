#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool parse_size(const char *text, uint64_t *size) {
    static const char units[] = "kmgt";
    if (!isdigit((unsigned char)text[0])) return false;
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    if (errno) return false;
    uint64_t scale = 1;
    if (*end) {
        const char *unit = strchr(units, tolower((unsigned char)*end));
        if (!unit || end[1]) return false;
        scale <<= 10 * (unit - units + 1);
    }
    return !__builtin_mul_overflow(number, scale, size);
}

bool parse_double(const char *text, double *number) {
    locale_t posix = newlocale(LC_ALL_MASK, "C", NULL);
    char *end;
    *number = strtod_l(text, &end, posix);
    freelocale(posix);
    return end != text && !*end && isfinite(*number);
}

const char *skip_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) ? NULL : text + length;
}

// Levenshtein's distance, ignoring case.
static size_t edit_distance(const char *word, const char *name) {
    size_t length = strlen(name);
    AUTO_FREE size_t *row = xcalloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (; *word; word++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (strncasecmp(word, &name[j - 1], 1) != 0);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void spelling_offer(struct spelling *spelling, const char *name) {
    size_t distance = edit_distance(spelling->word, name);
    bool close = distance * 2 <= strlen(name);
    if (close && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}
