#include "class/dispatch.h"

#include <string.h>

#include "class/class_build.h"
#include "class/member_lookup.h"

static bool is_virtual(const struct method *method) {
    return !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name != SYMBOL("<init>");
}

static bool is_inherited_everywhere(const struct method *method) {
    return method->access & (ACC_PUBLIC | ACC_PROTECTED);
}

bool method_is_overridable_from(const struct method *method, const struct class *class) {
    return is_inherited_everywhere(method) || method->holder->package == class->package;
}

struct method *class_overridden_final_method(const struct class *class) {
    FOR_EACH_METHOD (method, class) {
        if (!is_virtual(method)) continue;
        for (const struct class *super = class->super; super; super = super->super) {
            struct method *other = class_declared_method(super, method->name, method->descriptor);
            if (other && other->access & ACC_FINAL && is_virtual(other) &&
                method_is_overridable_from(other, class))
                return other;
        }
    }
    return NULL;
}

// Since Java 7 overriding is transitive: it is enough to override any method that has had the slot.
static bool overrides_slot(const struct class *class, uint32_t slot) {
    if (class->major_version < JAVA_7_VERSION)
        return method_is_overridable_from(class->super->vtable[slot], class);
    for (const struct class *super = class->super; super && slot < super->vtable_length;
         super = super->super)
        if (method_is_overridable_from(super->vtable[slot], class)) return true;
    return false;
}

// Calls of a package-private method need a slot that only its package can override.
static bool can_take_slot(const struct method *own, const struct method *overridden,
                          uint32_t slot) {
    return is_inherited_everywhere(own) ||
           (!is_inherited_everywhere(overridden) && overridden->vtable_index == (int32_t)slot &&
            overridden->holder->package == own->holder->package);
}

static struct method **share_or_copy(const struct class *class, struct method **inherited,
                                     const struct method_list *own) {
    size_t bytes = own->methods.count * sizeof(struct method *);
    if (!bytes) return class_alloc(class, 0);
    if (inherited && !memcmp(inherited, own->methods.items, bytes)) return inherited;
    return memcpy(class_alloc(class, bytes), own->methods.items, bytes);
}

static void build_vtable(struct class *class, struct method_list *slots) {
    const struct class *super = class->super;
    uint32_t inherited_length = super ? super->vtable_length : 0;
    for (uint32_t slot = 0; slot < inherited_length; slot++) {
        struct method *method = super->vtable[slot];
        struct method *own = class_is_interface(class)
                                 ? NULL
                                 : class_declared_method(class, method->name, method->descriptor);
        if (own && is_virtual(own) && overrides_slot(class, slot)) {
            if (can_take_slot(own, method, slot)) own->vtable_index = (int32_t)slot;
            method = own;
        }
        VECTOR_PUSH(&slots->methods, method);
    }
    int32_t interface_index = 0;
    FOR_EACH_METHOD (method, class) {
        if (!is_virtual(method) || method->vtable_index != NO_VTABLE_INDEX) continue;
        if (class_is_interface(class)) {
            method->vtable_index = interface_index++;
        } else if (!((method->access | class->access) & ACC_FINAL)) {
            method->vtable_index = (int32_t)slots->methods.count;
            VECTOR_PUSH(&slots->methods, method);
        }
    }
    class->vtable_length = slots->methods.count;
    class->vtable = share_or_copy(
        class, super && class->vtable_length == inherited_length ? super->vtable : NULL, slots);
}

// A stand-in, declared by `holder`, whose call throws.
static struct method *make_uncallable(const struct class *class, const struct method *model,
                                      struct class *holder, enum method_kind kind) {
    struct method *method = class_alloc(class, sizeof *method);
    *method = (struct method){
        .entry = first_method_entry,
        .holder = holder,
        .name = model->name,
        .descriptor = model->descriptor,
        .vtable_index = NO_VTABLE_INDEX,
        .argument_slots = model->argument_slots,
        .access = (model->access & (ACC_PUBLIC | ACC_PROTECTED)) | ACC_ABSTRACT,
        .kind = (uint8_t)kind,
        .result_type = model->result_type,
    };
    return method;
}

static struct method *declared_implementation(const struct class *class,
                                              const struct method *wanted) {
    struct method *method = class_declared_method(class, wanted->name, wanted->descriptor);
    return method && is_virtual(method) ? method : NULL;
}

static struct method *select_interface_method(const struct class *class,
                                              const struct method *wanted) {
    for (const struct class *holder = class; holder; holder = holder->super) {
        struct method *method = declared_implementation(holder, wanted);
        if (!method) continue;
        return method->access & ACC_PUBLIC
                   ? method
                   : make_uncallable(class, method, method->holder, METHOD_INACCESSIBLE);
    }
    bool conflict = false;
    struct method *method =
        class_find_interface_method(class, wanted->name, wanted->descriptor, &conflict);
    return conflict ? make_uncallable(class, method, (struct class *)class, METHOD_CONFLICT)
                    : method;
}

static struct method **inherited_methods(const struct class *class, const struct class *interface) {
    const struct interface_entry *entry =
        class->super ? class_find_interface(class->super, interface) : NULL;
    return entry ? entry->methods : NULL;
}

static struct method **select_methods(const struct class *class, const struct class *interface,
                                      struct method_list *selected) {
    struct method **inherited = inherited_methods(class, interface);
    // With no new interface there is no new default, so only the class's own methods can differ.
    bool same_defaults = inherited && !class->interface_count;
    selected->methods.count = 0;
    FOR_EACH_METHOD (method, interface) {
        if (method->vtable_index == NO_VTABLE_INDEX) continue;
        bool unchanged = same_defaults && !declared_implementation(class, method);
        VECTOR_PUSH(&selected->methods, unchanged ? inherited[method->vtable_index]
                                                  : select_interface_method(class, method));
    }
    return share_or_copy(class, inherited, selected);
}

static bool add_interface(struct interface_entry *table, uint32_t mask, struct class *interface) {
    uint32_t at = interface->type_id;
    while (table[at & mask].interface && table[at & mask].interface != interface) at++;
    bool added = !table[at & mask].interface;
    table[at & mask].interface = interface;
    return added;
}

// Returns how many there are.
static uint32_t gather_interfaces(struct class *class, struct interface_entry *table,
                                  uint32_t mask) {
    uint32_t count = class_is_interface(class) && add_interface(table, mask, class);
    for (unsigned i = 0; i <= class->interface_count; i++) {
        const struct class *supertype =
            i < class->interface_count ? class->interfaces[i] : class->super;
        if (!supertype) continue;
        FOR_EACH_INTERFACE (entry, supertype) count += add_interface(table, mask, entry->interface);
    }
    return count;
}

// Leaves at least a third of the slots empty.
static uint32_t mask_for(size_t count) {
    return count ? UINT32_MAX >> __builtin_clz((uint32_t)(count + count / 2)) : 0;
}

static void build_interface_table(struct class *class, struct method_list *scratch) {
    size_t bound = 1 + (class->super ? class->super->interface_mask : 0);
    for (unsigned i = 0; i < class->interface_count; i++)
        bound += class->interfaces[i]->interface_mask;
    uint32_t mask = mask_for(MIN(bound, TYPE_ID_LIMIT));
    AUTO_FREE struct interface_entry *table = xcalloc((size_t)mask + 1, sizeof *table);
    class->interface_mask = mask_for(gather_interfaces(class, table, mask));

    size_t bytes = ((size_t) class->interface_mask + 1) * sizeof *table;
    class->interface_table = memset(table, 0, bytes);
    gather_interfaces(class, table, class->interface_mask);
    if (class_is_concrete(class) || class_is_array(class)) {
        FOR_EACH_INTERFACE (entry, class)
            entry->methods = select_methods(class, entry->interface, scratch);
    }
    const struct class *super = class->super;
    bool same = super && super->interface_mask == class->interface_mask &&
                !memcmp(super->interface_table, table, bytes);
    class->interface_table =
        same ? super->interface_table : memcpy(class_alloc(class, bytes), table, bytes);
}

void build_dispatch_tables(struct class *class) {
    struct method_list scratch = {0};
    build_vtable(class, &scratch);
    build_interface_table(class, &scratch);
    VECTOR_FREE(&scratch.methods);
}

struct method *class_select_method(const struct class *class, struct method *method) {
    if (!class_is_interface(method->holder))
        return method->vtable_index == NO_VTABLE_INDEX ? method
                                                       : class->vtable[method->vtable_index];
    const struct interface_entry *entry = class_find_interface(class, method->holder);
    if (!entry) return NULL;
    if (method->vtable_index == NO_VTABLE_INDEX) return method;
    return entry->methods ? entry->methods[method->vtable_index]
                          : select_interface_method(class, method);
}

bool class_for_each_override(const struct class *class,
                             bool (*visit)(struct method *declared, struct method *selected,
                                           void *argument),
                             void *argument) {
    const struct class *super = class->super;
    for (uint32_t slot = 0; super && slot < super->vtable_length; slot++)
        if (class->vtable[slot] != super->vtable[slot] &&
            !visit(super->vtable[slot], class->vtable[slot], argument))
            return false;
    FOR_EACH_INTERFACE (entry, class) {
        if (!entry->methods || entry->methods == inherited_methods(class, entry->interface))
            continue;
        FOR_EACH_METHOD (method, entry->interface) {
            if (method->vtable_index == NO_VTABLE_INDEX) continue;
            struct method *selected = entry->methods[method->vtable_index];
            if (selected != method && !visit(method, selected, argument)) return false;
        }
    }
    return true;
}
