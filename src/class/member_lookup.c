// member_lookup.c: finding fields and methods by name, in a class and in its supertypes.
#include "class/member_lookup.h"

#include "base/vector.h"
#include "class/loader.h"

// Fewer members than this are searched in order.
enum { INDEXED_MEMBERS = 8 };

static uint32_t index_mask(uint32_t count) {
    return UINT32_MAX >> __builtin_clz(count + count / 2);
}

static uint32_t hash_member(const struct symbol *name, const struct symbol *descriptor) {
    return (uint32_t)(((uintptr_t)name * 31 + (uintptr_t)descriptor) * 0x9e3779b97f4a7c15 >> 40);
}

// An index holds each member's position plus one, so that zero is an empty slot.
static void index_insert(uint16_t *index, uint32_t count, uint32_t hash, uint32_t position) {
    uint32_t mask = index_mask(count);
    while (index[hash & mask]) hash++;
    index[hash & mask] = (uint16_t)(position + 1);
}

static uint16_t *index_create(const struct class *class, uint32_t count) {
    if (count < INDEXED_MEMBERS) return NULL;
    return class_alloc(class, ((size_t)index_mask(count) + 1) * sizeof(uint16_t));
}

void class_index_members(struct class *class) {
    class->method_index = index_create(class, class->method_count);
    for (uint32_t i = 0; class->method_index && i < class->method_count; i++)
        index_insert(class->method_index, class->method_count,
                     hash_member(class->methods[i].name, class->methods[i].descriptor), i);
    class->field_index = index_create(class, class->field_count);
    for (uint32_t i = 0; class->field_index && i < class->field_count; i++)
        if (!(class->fields[i].traits & FIELD_INJECTED))
            index_insert(class->field_index, class->field_count,
                         hash_member(class->fields[i].name, class->fields[i].descriptor), i);
}

struct method *class_declared_method(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor) {
    if (class->method_index) {
        uint32_t mask = index_mask(class->method_count);
        for (uint32_t at = hash_member(name, descriptor); class->method_index[at & mask]; at++) {
            struct method *method = &class->methods[class->method_index[at & mask] - 1];
            if (method->name == name && method->descriptor == descriptor) return method;
        }
        return NULL;
    }
    FOR_EACH_METHOD (method, class) {
        if (method->name == name && method->descriptor == descriptor) return method;
    }
    return NULL;
}

struct field *class_declared_field(const struct class *class, const struct symbol *name,
                                   const struct symbol *descriptor) {
    if (class->field_index && descriptor) {
        uint32_t mask = index_mask(class->field_count);
        for (uint32_t at = hash_member(name, descriptor); class->field_index[at & mask]; at++) {
            struct field *field = &class->fields[class->field_index[at & mask] - 1];
            if (field->name == name && field->descriptor == descriptor) return field;
        }
        return NULL;
    }
    FOR_EACH_FIELD (field, class) {
        if (field->name != name) continue;
        if (!descriptor || (field->descriptor == descriptor && !(field->traits & FIELD_INJECTED)))
            return field;
    }
    return NULL;
}

static bool some_interface_declares(const struct class *class, const struct symbol *name,
                                    const struct symbol *descriptor) {
    FOR_EACH_INTERFACE (entry, class) {
        if (class_declared_field(entry->interface, name, descriptor)) return true;
    }
    return false;
}

// Looking ahead in each interface's table turns the JVMS's depth-first search into one descent.
struct field *class_find_field(const struct class *class, const struct symbol *name,
                               const struct symbol *descriptor) {
    while (class) {
        struct field *field = class_declared_field(class, name, descriptor);
        if (field) return field;
        unsigned i = 0;
        while (i < class->interface_count &&
               !some_interface_declares(class->interfaces[i], name, descriptor))
            i++;
        class = i < class->interface_count ? class->interfaces[i] : class->super;
    }
    return NULL;
}

void class_most_specific_methods(const struct class *class, const struct symbol *name,
                                 const struct symbol *descriptor, struct method_list *found) {
    FOR_EACH_INTERFACE (entry, class) {
        struct method *method = class_declared_method(entry->interface, name, descriptor);
        if (!method || method->access & (ACC_PRIVATE | ACC_STATIC)) continue;
        uint32_t kept = 0;
        bool hidden = false;
        for (uint32_t i = 0; i < found->methods.count; i++) {
            struct method *other = found->methods.items[i];
            hidden |= class_is_subtype(other->holder, method->holder);
            if (!class_is_subtype(method->holder, other->holder))
                found->methods.items[kept++] = other;
        }
        found->methods.count = kept;
        if (!hidden) VECTOR_PUSH(&found->methods, method);
    }
}

struct method *class_find_interface_method(const struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor, bool *conflict) {
    struct method_list found = {0};
    class_most_specific_methods(class, name, descriptor, &found);
    struct method *best = NULL;
    for (uint32_t i = 0; i < found.methods.count; i++) {
        struct method *method = found.methods.items[i];
        if (!best || best->access & ACC_ABSTRACT)
            best = method;
        else if (conflict && !(method->access & ACC_ABSTRACT))
            *conflict = true;
    }
    VECTOR_FREE(&found.methods);
    return best;
}

struct method *class_find_method(const struct class *class, const struct symbol *name,
                                 const struct symbol *descriptor) {
    for (const struct class *holder = class; holder; holder = holder->super) {
        struct method *method = class_declared_method(holder, name, descriptor);
        if (!method) continue;
        // An interface inherits only the public instance methods of Object.
        if (holder == class || !class_is_interface(class) ||
            (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC)
            return method;
    }
    return class_find_interface_method(class, name, descriptor, NULL);
}

struct method *class_polymorphic_method(const struct class *class, const struct symbol *name) {
    if (class->loader->kind != LOADER_BOOT ||
        (class->name != SYMBOL("java/lang/invoke/MethodHandle") &&
         class->name != SYMBOL("java/lang/invoke/VarHandle")))
        return NULL;
    const unsigned polymorphic = ACC_NATIVE | ACC_VARARGS;
    FOR_EACH_METHOD (method, class) {
        if (method->name == name && (method->access & polymorphic) == polymorphic) return method;
    }
    return NULL;
}
