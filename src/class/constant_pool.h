// constant_pool.h: reading a class's constants. runtime/resolve.h resolves them.
//
// Any thread may call these, in or out of a safe region. Indices are trusted, except by
// constant_tag, which is how to check one.
#pragma once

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

unsigned constant_count(const struct class *class);
enum constant_tag constant_tag(const struct class *class, unsigned index);
// The entry's bytes in the class file, after its tag.
const uint8_t *constant_data(const struct class *class, unsigned index);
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
