// resolve_member.c: resolving fields and methods (JVMS 5.4.3.2 to 5.4.3.4), and the linking rules
// of the instructions that use them.
//
// An entry remembers its member once access and loader constraints have passed; what depends on the
// instruction is checked at each use. A NULL thread resolves only what needs no Java code.
#include "class/bytecode.h"
#include "class/class_file.h"
#include "class/dictionary.h"
#include "runtime/access.h"
#include "runtime/classes.h"
#include "runtime/linkage_error.h"
#include "runtime/method_handle.h"

// Marks an entry that holds a call_target, for a signature-polymorphic call.
enum { POLYMORPHIC_TAG = 1 };

// A refusal of private access says why either class is not in the nest that it claims.
static char *describe_refusal(const struct class *from, const struct class *holder,
                              unsigned access) {
    AUTO_FREE char *places = class_describe_pair(from, holder);
    const char *first = from->nest_error, *second = holder->nest_error;
    if (!(access & ACC_PRIVATE) || (!first && !second)) return xformat("(%s)", places);
    return xformat("(%s), (%s%s%s)", places, first ? first : "", first && second ? ", " : "",
                   second ? second : "");
}

static const char *visibility_word(unsigned access) {
    return access & ACC_PROTECTED ? "protected " : access & ACC_PRIVATE ? "private " : "";
}

static bool is_allowed(struct thread *thread, const struct member_query *query,
                       struct class *holder, unsigned access) {
    return query->skip_access_check ||
           member_is_accessible(thread, query->from, query->class, holder, access);
}

static bool check_field(struct thread *thread, const struct member_query *query,
                        const struct field *field) {
    const struct class *from = query->from, *holder = field->holder;
    if (!is_allowed(thread, query, field->holder, field->access))
        return thread && !thread->exception &&
               THROW_ERROR(thread, IllegalAccessError, "class %s tried to access %sfield %s.%s %s",
                           NAME(from), visibility_word(field->access), NAME(holder),
                           field->name->text, PART(describe_refusal(from, holder, field->access)));
    const char *type = dictionary_constrain(from->loader, holder->loader, field->descriptor);
    return !type ||
           THROW_ERROR(thread, LinkageError,
                       "loader constraint violation: when resolving field \"%s\" of type %s, the "
                       "class loader %s of the current "
                       "class, %s, and the class loader %s for the field's defining %s, %s, have "
                       "different Class objects for "
                       "type %s (%s; %s)",
                       field->name->text, PART(type_external_name(type)), from->loader->name,
                       NAME(from), holder->loader->name, class_kind_name(holder), NAME(holder),
                       PART(type_external_name(type)), PART(class_describe_with_parent(from)),
                       PART(class_describe_with_parent(holder)));
}

static struct field *find_field(struct thread *thread, const struct member_query *query) {
    struct field *field = class_find_field(query->class, query->name, query->descriptor);
    if (!field) THROW_ERROR(thread, NoSuchFieldError, "%s", query->name->text);
    return field && (!query->from || check_field(thread, query, field)) ? field : NULL;
}

static const char *static_word(bool is_static) {
    return is_static ? "static" : "non-static";
}

static bool check_field_use(struct thread *thread, const struct class *named,
                            const struct field *field, unsigned opcode) {
    bool wants_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    return wants_static == !!(field->access & ACC_STATIC) ||
           THROW_ERROR(thread, IncompatibleClassChangeError, "Expected %s field %s.%s",
                       static_word(wants_static), NAME(named), field->name->text);
}

static bool check_final_update(struct thread *thread, const struct method *from,
                               const struct class *named, const struct field *field) {
    bool is_static = field->access & ACC_STATIC;
    if (class_original(from->holder) != field->holder)
        return THROW_ERROR(thread, IllegalAccessError,
                           "Update to %s final field %s.%s attempted from a different class (%s) "
                           "than the field's declaring class",
                           static_word(is_static), NAME(named), field->name->text,
                           NAME(from->holder));
    const struct symbol *initializer = is_static ? SYMBOL("<clinit>") : SYMBOL("<init>");
    return from->name == initializer || from->holder->major_version < JAVA_9_VERSION ||
           THROW_ERROR(thread, IllegalAccessError,
                       "Update to %s final field %s.%s attempted from a different method (%s) than "
                       "the initializer method %s ",
                       static_word(is_static), NAME(named), field->name->text, from->name->text,
                       initializer->text);
}

struct field *resolve_named_field(struct thread *thread, const struct member_query *query) {
    struct field *field = find_field(thread, query);
    return field && check_field_use(thread, query->class, field, query->opcode) ? field : NULL;
}

// Its class is NULL if that cannot be resolved.
static struct member_query query_of_entry(struct thread *thread, struct class *from, unsigned index,
                                          unsigned opcode) {
    struct member_reference member = constant_member(from, index);
    return (struct member_query){resolve_class(thread, from, member.class_index),
                                 member.name,
                                 member.descriptor,
                                 opcode,
                                 class_original(from),
                                 false};
}

struct field *resolve_field(struct thread *thread, const struct method *from, unsigned index,
                            unsigned opcode) {
    struct member_query query = query_of_entry(thread, from->holder, index, opcode);
    if (!query.class) return NULL;
    void **entry = &from->holder->constants->resolved[index];
    struct field *field = LOAD_ACQUIRE(entry);
    if (!field) {
        if (!(field = find_field(thread, &query))) return NULL;
        STORE_RELEASE(entry, field);
    }
    if (!check_field_use(thread, query.class, field, opcode)) return NULL;
    bool updates_final =
        field->access & ACC_FINAL && (opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC);
    return !updates_final || check_final_update(thread, from, query.class, field) ? field : NULL;
}

static char *wanted_name(const struct member_query *query) {
    return member_external_name(query->class, query->name, query->descriptor);
}

static bool check_method(struct thread *thread, const struct member_query *query,
                         const struct method *method) {
    const struct class *from = query->from, *holder = method->holder;
    bool array_clone = class_is_array(query->class) && method->name == SYMBOL("clone");
    if (!array_clone && !is_allowed(thread, query, method->holder, method->access))
        return thread && !thread->exception &&
               THROW_ERROR(thread, IllegalAccessError,
                           "class %s tried to access %s%smethod '%s' %s", NAME(from),
                           method->access & ACC_ABSTRACT ? "abstract " : "",
                           visibility_word(method->access), PART(method_external_name(method)),
                           PART(describe_refusal(from, holder, method->access)));
    const char *type = dictionary_constrain(from->loader, holder->loader, method->descriptor);
    return !type || THROW_ERROR(thread, LinkageError,
                                "loader constraint violation: when resolving %smethod '%s' the "
                                "class loader %s of the current class, %s, "
                                "and the class loader %s for the method's defining class, %s, have "
                                "different Class objects for the type "
                                "%s used in the signature (%s; %s)",
                                class_is_interface(query->class) ? "interface " : "",
                                PART(wanted_name(query)), from->loader->name, from->name->text,
                                holder->loader->name, holder->name->text,
                                PART(xformat("%.*s", (int)strcspn(type + 1, ";"), type + 1)),
                                PART(class_describe_with_parent(from)),
                                PART(class_describe_with_parent(holder)));
}

static struct method *find_method(struct thread *thread, const struct member_query *query) {
    struct method *method = class_polymorphic_method(query->class, query->name);
    if (!method) method = class_find_method(query->class, query->name, query->descriptor);
    if (!method) THROW_ERROR(thread, NoSuchMethodError, "'%s'", PART(wanted_name(query)));
    return method && (!query->from || check_method(thread, query, method)) ? method : NULL;
}

static bool check_class_kind(struct thread *thread, const struct member_query *query) {
    bool interface = class_is_interface(query->class);
    if (query->opcode != (interface ? OP_INVOKEVIRTUAL : OP_INVOKEINTERFACE)) return true;
    return THROW_ERROR(thread, IncompatibleClassChangeError, "Found %s %s, but %s was expected",
                       interface ? "interface" : "class", NAME(query->class),
                       interface ? "class" : "interface");
}

static bool check_static(struct thread *thread, const struct member_query *query,
                         const struct method *method) {
    bool wants_static = query->opcode == OP_INVOKESTATIC;
    if (wants_static == !!(method->access & ACC_STATIC)) return true;
    const char *wanted = wants_static                        ? "Expected static"
                         : query->opcode == OP_INVOKEVIRTUAL ? "Expecting non-static"
                                                             : "Expected instance not static";
    return THROW_ERROR(thread, IncompatibleClassChangeError, "%s method '%s'", wanted,
                       PART(wanted_name(query)));
}

static bool is_direct_superinterface(const struct class *class, const struct class *interface) {
    for (unsigned i = 0; i < class->interface_count; i++)
        if (class->interfaces[i] == interface) return true;
    return class == interface;
}

static bool select_constructor(struct thread *thread, const struct member_query *query,
                               const struct method *method) {
    if (method->holder == query->class) return true;
    AUTO_FREE char *wanted = wanted_name(query);
    return THROW_ERROR(thread, NoSuchMethodError, "%s: method 'void <init>%s' not found",
                       NAME(query->class), strrchr(wanted, '('));
}

// A call that names a superclass starts from the direct one, whichever it names.
static bool select_special(struct thread *thread, const struct member_query *query,
                           struct call_target *target) {
    struct class *from = query->skip_access_check ? NULL : query->from, *start = query->class;
    if (query->name == SYMBOL("<init>")) return select_constructor(thread, query, target->method);
    if (from && class_is_interface(start) && !is_direct_superinterface(from, start) &&
        !(from->traits & CLASS_MAGIC_ACCESSOR))
        return THROW_ERROR(
            thread, IncompatibleClassChangeError,
            "Interface method reference: '%s', is in an indirect superinterface of %s",
            PART(wanted_name(query)), NAME(from));
    if (from && from != start && !class_is_interface(start) && class_is_subtype(from, start)) {
        start = from->super;
        target->method = class_find_method(start, query->name, query->descriptor);
        // The search ends at the resolved method, if not before.
        while (target->method->access & ACC_STATIC)
            target->method =
                class_find_method(target->method->holder->super, query->name, query->descriptor);
    }
    if (from && class_is_interface(from)) target->receiver_check = from;

    struct method *method = target->method;
    bool conflict = false;
    if (class_is_interface(method->holder) && method->holder != start)
        class_find_interface_method(start, query->name, query->descriptor, &conflict);
    if (conflict)
        return THROW_ERROR(thread, IncompatibleClassChangeError, "%s",
                           PART(describe_conflict(start, method)));
    return !(method->access & ACC_ABSTRACT) ||
           THROW_ERROR(thread, AbstractMethodError, "'%s'", PART(wanted_name(query)));
}

static bool choose_dispatch(struct thread *thread, const struct member_query *query,
                            struct method *method, struct call_target *target) {
    if (!check_static(thread, query, method)) return false;
    *target = (struct call_target){.method = method, .dispatch = DISPATCH_DIRECT};
    if (query->opcode == OP_INVOKESPECIAL) return select_special(thread, query, target);
    if (query->opcode == OP_INVOKESTATIC)
        target->dispatch = DISPATCH_STATIC;
    else if (method->vtable_index != NO_VTABLE_INDEX &&
             !((method->access | method->holder->access) & ACC_FINAL))
        target->dispatch =
            class_is_interface(method->holder) ? DISPATCH_INTERFACE : DISPATCH_VIRTUAL;
    if (query->opcode == OP_INVOKEINTERFACE &&
        (target->dispatch != DISPATCH_INTERFACE || method->holder != query->class))
        target->receiver_check = query->class;
    return true;
}

bool resolve_named_call(struct thread *thread, const struct member_query *query,
                        struct call_target *target) {
    struct method *method = check_class_kind(thread, query) ? find_method(thread, query) : NULL;
    return method && choose_dispatch(thread, query, method, target);
}

static bool check_entry_kind(struct thread *thread, const struct member_query *query,
                             enum constant_tag tag) {
    bool interface = class_is_interface(query->class);
    return interface == (tag == CONSTANT_INTERFACE_METHOD) ||
           THROW_ERROR(thread, IncompatibleClassChangeError,
                       "Method '%s' must be %sMethodref constant", PART(wanted_name(query)),
                       interface ? "Interface" : "");
}

// Returns what the entry is to hold, or NULL.
static void *link_entry(struct thread *thread, const struct member_query *query) {
    struct method *method = find_method(thread, query);
    if (!method || !class_polymorphic_method(query->class, query->name)) return method;
    struct call_target linked = {0};
    if (!thread || !check_static(thread, query, method) ||
        !link_polymorphic_call(thread, query->from, method, query->descriptor, &linked))
        return NULL;
    return (char *)memcpy(class_alloc(query->from, sizeof linked), &linked, sizeof linked) +
           POLYMORPHIC_TAG;
}

bool resolve_call(struct thread *thread, struct class *from, unsigned index, unsigned opcode,
                  struct call_target *target) {
    struct member_query query = query_of_entry(thread, from, index, opcode);
    if (!query.class || !check_class_kind(thread, &query) ||
        !check_entry_kind(thread, &query, constant_tag(from, index)))
        return false;
    void **entry = &from->constants->resolved[index], *member = LOAD_ACQUIRE(entry);
    if (!member) {
        void *linked = link_entry(thread, &query);
        if (!linked) return false;
        if (COMPARE_AND_SWAP(entry, &member, linked)) member = linked;
    }
    if (!((uintptr_t)member & POLYMORPHIC_TAG))
        return choose_dispatch(thread, &query, member, target);
    *target = *(const struct call_target *)((char *)member - POLYMORPHIC_TAG);
    return check_static(thread, &query, class_polymorphic_method(query.class, query.name));
}
