// constant_pool.h: reading a class's constants. runtime/resolve.h resolves them.
//
// Any thread may call these, in or out of a safe region. Indices are trusted, except by
// constant_tag, which is how to check one.
#pragma once

#include <string.h>

#include "class/class.h"

enum constant_tag {
    CONSTANT_INVALID = 0,
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
};

// The kinds of a MethodHandle entry.
enum handle_kind {
    HANDLE_GET_FIELD = 1,
    HANDLE_GET_STATIC,
    HANDLE_PUT_FIELD,
    HANDLE_PUT_STATIC,
    HANDLE_INVOKE_VIRTUAL,
    HANDLE_INVOKE_STATIC,
    HANDLE_INVOKE_SPECIAL,
    HANDLE_NEW_INVOKE_SPECIAL,
    HANDLE_INVOKE_INTERFACE,
};

// Entries are read in place, and a Utf8 becomes a symbol only when it is asked for.
struct constant_pool {
    const uint8_t *file;
    const uint32_t *offsets;    // of each entry's tag; 0 where there is no entry
    const uint8_t **bootstraps; // the entries of BootstrapMethods
    uint32_t count;
    // Set once: a Utf8's symbol, or what runtime/resolve.h made of any other entry.
    void *resolved[];
};

static inline unsigned constant_count(const struct class *class) {
    return class->constants->count;
}

static inline enum constant_tag constant_tag(const struct class *class, unsigned index) {
    const struct constant_pool *pool = class->constants;
    if (index >= pool->count || !pool->offsets[index]) return CONSTANT_INVALID;
    return (enum constant_tag)pool->file[pool->offsets[index]];
}

// The entry's bytes in the class file, after its tag.
static inline const uint8_t *constant_data(const struct class *class, unsigned index) {
    return class->constants->file + class->constants->offsets[index] + 1;
}

// Whether the Utf8 at `index` is `text`. Makes no symbol.
static inline bool constant_is(const struct class *class, unsigned index, const char *text) {
    const uint8_t *data = constant_data(class, index);
    return read_u2(data) == strlen(text) && !memcmp(data + 2, text, strlen(text));
}

// The bits of an Integer, Float, Long or Double.
uint64_t constant_number(const struct class *class, unsigned index);
// The text of a Utf8, or the one that a Class, String or MethodType names.
const struct symbol *constant_symbol(const struct class *class, unsigned index);

struct member_reference {
    uint16_t class_index; // for Dynamic and InvokeDynamic, the bootstrap method's number
    const struct symbol *name;
    const struct symbol *descriptor;
};

// Of a Field, Method, InterfaceMethod, Dynamic or InvokeDynamic.
struct member_reference constant_member(const struct class *class, unsigned index);
// An entry of BootstrapMethods: u2 method handle, u2 count, u2 arguments[count].
const uint8_t *constant_bootstrap(const struct class *class, unsigned number);

// Whether the Class entry has this name. Makes no symbol.
bool constant_names_class(const struct class *class, unsigned index, const struct symbol *name);
// Whether an attribute that lists classes, such as NestMembers, has one with this name.
bool class_list_contains(const struct class *class, struct bytes list, const struct symbol *name);
