// symbol.h: interned names and descriptors. Equal text means equal pointers.
//
// A symbol is either permanent or counted. The symbols of a class last as long as the class.
#pragma once

#include "base/base.h"

struct symbol {
    uint32_t hash;
    uint16_t length;
    uint16_t references; // private to the table
    char text[];         // modified UTF-8, followed by a NUL
};

enum { SYMBOL_MAX_LENGTH = UINT16_MAX };

// Any thread may call these, in or out of a safe region. The first two make the symbol permanent.
const struct symbol *symbol_intern(const char *text, size_t length);
const struct symbol *symbol_from(const char *text);
// Returns NULL if there is no such symbol. What it returns may be freed at any time unless
// something else holds it, so use it only to compare.
const struct symbol *symbol_find(const char *text, size_t length);

// A counted reference, for a name that comes from the program and may never be seen again.
const struct symbol *symbol_acquire(const char *text, size_t length);
void symbol_retain(const struct symbol *symbol);
void symbol_release(const struct symbol *symbol); // accepts NULL

// Declares a counted reference that is released when its scope ends.
void symbol_release_at_scope_exit(const struct symbol *const *variable);
#define AUTO_SYMBOL __attribute__((cleanup(symbol_release_at_scope_exit))) const struct symbol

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
