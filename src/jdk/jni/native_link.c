// native_link.c: what a native method is bound to.
//
// A built-in comes first and cannot be replaced. Next is what RegisterNatives gave, and last the
// function with the method's JNI name: in libjava for a boot class, then in its loader's libraries.
// A method's binding is set once; rebinding changes only the function inside it.
#include "base/text.h"
#include "jdk/jni/functions.h"
#include "jdk/jni/native_call.h"
#include "jdk/library.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/string.h"

KNOWN_METHOD(find_native, JAVA_LANG(ClassLoader), "findNative",
             "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");

// The linker defines the bounds of a section.
extern const struct builtin first_builtin[] __asm__("__start_tenure_builtins");
extern const struct builtin builtins_end[] __asm__("__stop_tenure_builtins");

union slot builtin_nothing(UNUSED struct thread *thread, UNUSED union slot *arguments) {
    return NO_RESULT;
}

static native_handler builtin_find(const struct method *method) {
    if (method->holder->loader != boot_loader) return NULL;
    const char *name = method->name->text;
    for (const struct builtin *builtin = first_builtin; builtin < builtins_end; builtin++)
        if (builtin->name[0] == name[0] && !strcmp(builtin->name, name) &&
            !strcmp(builtin->class_name, method->holder->name->text) &&
            (!builtin->descriptor || !strcmp(builtin->descriptor, method->descriptor->text)))
            return builtin->handler;
    return NULL;
}

// Reads one UTF-16 unit of well-formed modified UTF-8.
static unsigned next_unit(const char **at) {
    unsigned unit = (uint8_t) * (*at)++;
    if (unit < 0x80) return unit;
    unsigned more = unit >= 0xe0 ? 2 : 1;
    for (unit &= 0x3f >> more; more; more--) unit = unit << 6 | (*(*at)++ & 0x3f);
    return unit;
}

static bool is_alphanumeric(unsigned unit) {
    return unit - '0' < 10 || (unit | 0x20) - 'a' < 26;
}

// Fails if a digit after an underscore would read as one of the escapes.
static bool append_mangled(struct text *out, const char *at, const char *end) {
    for (bool starts_name = true; at < end;) {
        unsigned unit = next_unit(&at);
        if (starts_name && unit >= '0' && unit <= '3') return false;
        starts_name = unit == '/';
        switch (unit) {
        case '/': text_append_char(out, '_'); break;
        case '_': text_append(out, "_1"); break;
        case ';': text_append(out, "_2"); break;
        case '[': text_append(out, "_3"); break;
        default:
            if (is_alphanumeric(unit))
                text_append_char(out, (char)unit);
            else
                text_printf(out, "_0%04x", unit);
        }
    }
    return true;
}

static bool append_mangled_name(struct text *out, const struct symbol *name) {
    text_append_char(out, '_');
    return append_mangled(out, name->text, name->text + name->length);
}

static void *find_symbol(struct thread *thread, struct loader *loader, const char *symbol) {
    void *function = loader == boot_loader ? libjava_find(symbol) : NULL;
    if (function) return function;
    HANDLE_SCOPE(thread);
    struct handle *name = handle_new(thread, string_from(thread, symbol));
    if (!name->object) return NULL;
    union slot address =
        CALL(thread, find_native(thread), ref_slot(loader_object(loader)), ref_slot(name->object));
    return thread->exception ? NULL : (void *)(intptr_t)address.j;
}

static void *find_by_name(struct thread *thread, const struct method *method) {
    AUTO_TEXT name = {0};
    text_append(&name, "Java");
    if (!append_mangled_name(&name, method->holder->name) ||
        !append_mangled_name(&name, method->name))
        return NULL;
    void *function = find_symbol(thread, method->holder->loader, name.bytes);
    if (function || thread->exception) return function;
    text_append(&name, "__");
    if (!append_mangled(&name, method->descriptor->text + 1,
                        descriptor_result(method->descriptor) - 1))
        return NULL;
    return find_symbol(thread, method->holder->loader, name.bytes);
}

void *jni_find_function(struct thread *thread, const struct method *method) {
    void *function = find_by_name(thread, method);
    if (!function && !thread->exception) {
        AUTO_FREE char *name = method_external_name(method);
        throw_new(thread, JAVA_LANG(UnsatisfiedLinkError), "'%s'", name);
    }
    return function;
}

// Of threads that race, the first wins.
static void publish(struct method *method, struct native_binding *binding) {
    struct native_binding *unbound = NULL;
    COMPARE_AND_SWAP(&method->binding, &unbound, binding);
}

static bool bind_builtin(struct method *method) {
    native_handler handler = builtin_find(method);
    if (!handler) return false;
    struct native_binding *binding = class_alloc(method->holder, sizeof *binding);
    binding->handler = handler;
    publish(method, binding);
    return true;
}

bool native_link(struct thread *thread, struct method *method) {
    if (bind_builtin(method)) return true;
    void *function = jni_find_function(thread, method);
    if (function) publish(method, &jni_binding_new(method, function)->base);
    return function != NULL;
}

static void replace_function(struct method *method, void *function) {
    struct native_binding *binding = LOAD_ACQUIRE(&method->binding);
    if (binding && is_jni_binding(binding))
        STORE_RELAXED(&CONTAINER_OF(binding, struct jni_binding, base)->function, function);
}

static bool register_native(struct thread *thread, struct class *class,
                            const JNINativeMethod *entry) {
    const struct symbol *name = existing_symbol(entry->name);
    const struct symbol *descriptor = existing_symbol(entry->signature);
    struct method *method = name && descriptor ? class_find_method(class, name, descriptor) : NULL;
    if (!method) {
        AUTO_FREE char *class_name = class_external_name(class);
        throw_new(thread, JAVA_LANG(NoSuchMethodError), "Method %s.%s%s not found", class_name,
                  entry->name, entry->signature);
        return false;
    }
    if (method->kind != METHOD_NATIVE) {
        AUTO_FREE char *method_name = method_external_name(method);
        throw_new(thread, JAVA_LANG(NoSuchMethodError), "Method '%s' is not declared as native",
                  method_name);
        return false;
    }
    if (!LOAD_ACQUIRE(&method->binding) && !bind_builtin(method))
        publish(method, &jni_binding_new(method, NULL)->base);
    replace_function(method, entry->fnPtr);
    return true;
}

static jint RegisterNatives(JNIEnv *env, jclass class, const JNINativeMethod *entries, jint count) {
    ENTER_VM(env);
    for (jint index = 0; index < count; index++)
        if (!register_native(thread, class_of_ref(class), &entries[index])) return JNI_ERR;
    return JNI_OK;
}

static jint UnregisterNatives(JNIEnv *env, jclass ref) {
    ENTER_VM(env);
    struct class *class = class_of_ref(ref);
    for (unsigned index = 0; index < class->method_count; index++)
        if (class->methods[index].kind == METHOD_NATIVE)
            replace_function(&class->methods[index], NULL);
    return JNI_OK;
}

void jni_install_natives(struct JNINativeInterface_ *table) {
    INSTALL(RegisterNatives);
    INSTALL(UnregisterNatives);
}
