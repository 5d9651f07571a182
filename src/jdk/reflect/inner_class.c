// inner_class.c: reflection on the InnerClasses and EnclosingMethod attributes.
//
// An entry is matched by name before it is resolved, so that no unrelated class gets loaded.
#include "jdk/entry.h"
#include "jdk/reflect/values.h"
#include "runtime/exception.h"
#include "runtime/resolve.h"
#include "runtime/string.h"

// Constant-pool indices. `outer` is 0 unless the class is a member, and
// `simple_name` is 0 if it is anonymous.
struct inner_entry {
    uint16_t inner, outer, simple_name;
};

struct inner_table {
    const uint8_t *entries;
    unsigned count;
};

static struct inner_table inner_table(const struct class *class) {
    struct index_list list = attribute_indices(class, class->attributes, "InnerClasses");
    return (struct inner_table){list.indices, list.count};
}

static struct inner_entry inner_entry(struct inner_table table, unsigned index) {
    const uint8_t *at = table.entries + (size_t)index * 8;
    return (struct inner_entry){read_u2(at), read_u2(at + 2), read_u2(at + 4)};
}

static bool names(const struct class *from, unsigned index, const struct class *class) {
    return index && constant_symbol(from, index) == class->name;
}

static bool refers_to(struct thread *thread, struct class *from, unsigned index,
                      const struct class *class) {
    return names(from, index, class) && resolve_class(thread, from, index) == class;
}

// Finds the entry in which a class describes itself.
static bool find_own_entry(const struct class *class, struct inner_entry *entry) {
    struct inner_table table = inner_table(class);
    for (unsigned i = 0; i < table.count; i++) {
        *entry = inner_entry(table, i);
        if (names(class, entry->inner, class)) return true;
    }
    return false;
}

// Throws unless `outer` also lists `inner`, as a member or else as a local class.
static bool check_outer_agrees(struct thread *thread, struct class *outer,
                               const struct class *inner, bool is_member) {
    struct inner_table table = inner_table(outer);
    for (unsigned i = 0; i < table.count; i++) {
        struct inner_entry entry = inner_entry(table, i);
        bool same_place = is_member ? names(outer, entry.outer, outer) : !entry.outer;
        if (same_place && refers_to(thread, outer, entry.inner, inner)) return true;
        if (thread->exception) return false;
    }
    AUTO_FREE char *outer_name = class_external_name(outer);
    AUTO_FREE char *inner_name = class_external_name(inner);
    throw_new(thread, JAVA_LANG(IncompatibleClassChangeError),
              "%s and %s disagree on InnerClasses attribute", outer_name, inner_name);
    return false;
}

JVM_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    struct class *outer = class_of_ref(of);
    struct inner_table table = inner_table(outer);
    AUTO_FREE struct class **members = xcalloc(table.count + 1, sizeof(struct class *));
    uint32_t count = 0;
    for (unsigned i = 0; i < table.count; i++) {
        struct inner_entry entry = inner_entry(table, i);
        if (!names(outer, entry.outer, outer)) continue;
        members[count] = resolve_class(thread, outer, entry.inner);
        if (!members[count++]) return NULL;
    }
    return local_ref(thread, new_class_array(thread, members, count));
}

// The body is a u2 class and a u2 NameAndType, which is 0 for an initializer.
static const uint8_t *enclosing_method(const struct class *class) {
    return attribute_find(class, class->attributes, "EnclosingMethod").data;
}

JVM_EXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    struct class *class = class_of_ref(of);
    struct inner_entry entry;
    if (!find_own_entry(class, &entry)) return NULL;
    const uint8_t *enclosing = enclosing_method(class);
    bool is_member = entry.outer != 0;
    if (!is_member && !enclosing) return NULL;
    struct class *outer =
        resolve_class(thread, class, is_member ? entry.outer : read_u2(enclosing));
    if (!outer || !check_outer_agrees(thread, outer, class, is_member)) return NULL;
    return is_member ? local_class_ref(thread, outer) : NULL;
}

JVM_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(of);
    struct inner_entry entry;
    if (!find_own_entry(class, &entry) || !entry.simple_name) return NULL;
    return local_ref(thread,
                     string_intern_symbol(thread, constant_symbol(class, entry.simple_name)));
}

// Returns {class, method name, method descriptor}.
JVM_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    struct class *class = class_of_ref(of);
    const uint8_t *enclosing = enclosing_method(class);
    if (!enclosing) return NULL;
    struct handle *info = handle_new(thread, new_array_of(thread, core_classes.object, 3));
    if (!deref(info) ||
        !fill_element(thread, info, 0,
                      mirror_or_null(resolve_class(thread, class, read_u2(enclosing)))))
        return NULL;
    unsigned name_and_type = read_u2(enclosing + 2);
    if (name_and_type && !fill_name_and_type(thread, info, 1, class, name_and_type)) return NULL;
    return local_ref(thread, deref(info));
}
