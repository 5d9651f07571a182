// descriptor.h: Java's basic types, and a reader for descriptors that the parser has checked.
#pragma once

#include "class/symbol.h"

// The primitive values are those of the `newarray` instruction.
enum type {
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG,
    TYPE_REFERENCE,
    TYPE_VOID,
    TYPE_LIMIT,
};

static inline enum type type_of_descriptor(char first) {
    switch (first) {
    case 'Z': return TYPE_BOOLEAN;
    case 'C': return TYPE_CHAR;
    case 'F': return TYPE_FLOAT;
    case 'D': return TYPE_DOUBLE;
    case 'B': return TYPE_BYTE;
    case 'S': return TYPE_SHORT;
    case 'I': return TYPE_INT;
    case 'J': return TYPE_LONG;
    case 'V': return TYPE_VOID;
    default: return TYPE_REFERENCE;
    }
}

// "int", "void"; NULL for TYPE_REFERENCE.
const char *type_name(enum type type);

// How many locals or operands a value takes.
static inline unsigned type_slots(enum type type) {
    return type == TYPE_VOID ? 0 : type == TYPE_LONG || type == TYPE_DOUBLE ? 2 : 1;
}

// For the primitive types, whose low two bits encode their size.
static inline unsigned type_size_log2(enum type type) {
    return type & 3;
}

// Returns the character after the field descriptor that starts at `at`.
static inline const char *descriptor_skip(const char *at) {
    while (*at == '[') at++;
    if (*at == 'L')
        while (*at != ';') at++;
    return at + 1;
}

// Declares `at`, which points at each parameter of a method descriptor in turn.
#define FOR_EACH_PARAMETER(at, descriptor) \
    for (const char *at = (descriptor)->text + 1; *at != ')'; at = descriptor_skip(at))

static inline const char *descriptor_result(const struct symbol *descriptor) {
    const char *at = descriptor->text + 1;
    while (*at != ')') at = descriptor_skip(at);
    return at + 1;
}
