// functions.h: what the files that implement JNI share.
//
// Each file keeps its functions static, under JNI's names, and installs them in the one table.
#pragma once

#include <string.h>

#include "jdk/entry.h"
#include "runtime/native.h"

// Fills in `jni_functions`, and makes the sets of global references.
void jni_init(void);

void jni_references_init(void);
void jni_install_arrays(struct JNINativeInterface_ *table);
void jni_install_calls(struct JNINativeInterface_ *table);
void jni_install_classes(struct JNINativeInterface_ *table);
void jni_install_exceptions(struct JNINativeInterface_ *table);
void jni_install_fields(struct JNINativeInterface_ *table);
void jni_install_invocation(struct JNINativeInterface_ *table);
void jni_install_natives(struct JNINativeInterface_ *table);
void jni_install_objects(struct JNINativeInterface_ *table);
void jni_install_references(struct JNINativeInterface_ *table);
void jni_install_strings(struct JNINativeInterface_ *table);

#define INSTALL(function) table->function = function

// X(the name in JNI's functions, C type, member of jvalue, enum type)
#define FOR_EACH_JNI_PRIMITIVE(X)         \
    X(Boolean, jboolean, z, TYPE_BOOLEAN) \
    X(Byte, jbyte, b, TYPE_BYTE)          \
    X(Char, jchar, c, TYPE_CHAR)          \
    X(Short, jshort, s, TYPE_SHORT)       \
    X(Int, jint, i, TYPE_INT)             \
    X(Long, jlong, j, TYPE_LONG)          \
    X(Float, jfloat, f, TYPE_FLOAT)       \
    X(Double, jdouble, d, TYPE_DOUBLE)

#define FOR_EACH_JNI_TYPE(X) FOR_EACH_JNI_PRIMITIVE(X) X(Object, jobject, l, TYPE_REFERENCE)

ALWAYS_INLINE union slot slot_of_jvalue(enum type type, jvalue value) {
    switch (type) {
    case TYPE_BOOLEAN: return int_slot(value.z != 0);
    case TYPE_BYTE: return int_slot(value.b);
    case TYPE_CHAR: return int_slot(value.c);
    case TYPE_SHORT: return int_slot(value.s);
    case TYPE_INT:
    case TYPE_FLOAT: return int_slot(value.i);
    case TYPE_REFERENCE: return ref_slot(object_of_ref(value.l));
    default: return long_slot(value.j);
    }
}

// Every member of a jvalue starts at its low byte, as a slot's value does.
ALWAYS_INLINE jvalue jvalue_of_slot(struct thread *thread, enum type type, union slot value) {
    if (type == TYPE_REFERENCE) return (jvalue){.l = local_ref(thread, value.ref)};
    return (jvalue){.j = value.j};
}

static inline void report_copy(jboolean *is_copy, bool copied) {
    if (is_copy) *is_copy = copied;
}

static inline bool region_fits(jsize start, jsize count, jsize length) {
    return start >= 0 && count >= 0 && start <= length - count;
}

// NULL for text that is no symbol, and so names no member of any loaded class.
static inline const struct symbol *existing_symbol(const char *text) {
    return symbol_find(text, strlen(text));
}
