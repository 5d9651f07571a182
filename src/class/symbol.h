// symbol.h: interned names and descriptors. Equal text means equal pointers.
#pragma once

#include "base/base.h"

struct symbol {
    uint32_t hash;
    uint16_t length;
    char text[]; // modified UTF-8, followed by a NUL
};

enum { SYMBOL_MAX_LENGTH = UINT16_MAX };

// Any thread may call these, in or out of a safe region.
const struct symbol *symbol_intern(const char *text, size_t length);
const struct symbol *symbol_from(const char *text);
// Returns NULL if the text was never interned.
const struct symbol *symbol_find(const char *text, size_t length);

// The symbol of a string literal, interned on first use.
#define SYMBOL(literal)                                                   \
    ({                                                                    \
        static const struct symbol *cached_symbol;                        \
        const struct symbol *known_symbol = LOAD_ACQUIRE(&cached_symbol); \
        if (UNLIKELY(!known_symbol)) {                                    \
            known_symbol = symbol_intern(literal, sizeof(literal) - 1);   \
            STORE_RELEASE(&cached_symbol, known_symbol);                  \
        }                                                                 \
        known_symbol;                                                     \
    })
