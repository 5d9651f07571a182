// Takes each input as a class file through the parser, the type checker and, where those accept
// it, the analyses that trust them.
#include <stdlib.h>

#include "base/flags.h"
#include "base/log.h"
#include "class/bytecode_flow.h"
#include "class/class_build.h"
#include "class/jimage.h"
#include "class/module.h"
#include "class/null_message.h"
#include "class/verifier/verifier.h"

enum { STEP_LIMIT = 1 << 20, PLACES_PER_METHOD = 3 };

static struct loader boot = {.kind = LOADER_BOOT, .group = {.loader = &boot, .permanent = true}};
static struct class *object, *interface, *throwable;

static struct class *build_boot_class(const struct jimage *image, const char *name) {
    static struct package java_lang;
    struct bytes bytes = jimage_find_class(image, "java.base", symbol_from(name)).bytes;
    AUTO_CLASS_FILE file = {.start = bytes.data, .length = bytes.length, .checks = FORMAT_STRICT};
    CHECK(class_file_read(&file), "%s", file.error);
    struct class outline = {.name = symbol_from(name),
                            .super = object,
                            .access = file.access,
                            .loader = &boot,
                            .group = &boot.group,
                            .package = &java_lang};
    return class_build(&outline, &file, false);
}

static void ignore_roots(UNUSED struct mutator *mutator, UNUSED struct root_visitor *visitor) {}

int LLVMFuzzerInitialize(UNUSED int *count, UNUSED char ***arguments) {
    static struct flags flags;
    static struct log log;
    static struct jimage image;
    static const struct heap_client client = {.visit_thread_roots = ignore_roots};
    flags_init(&flags);
    log_init(&log);
    char *error = NULL;
    struct heap *heap = heap_create(&flags, &log, &client, &error);
    CHECK(heap, "%s", error);
    class_model_init(heap, NULL);
    CHECK(!jimage_open(&image, JDK_HOME "/lib/modules"), "the JDK has no image");
    object = build_boot_class(&image, "java/lang/Object");
    build_boot_class(&image, "java/lang/Class"); // static fields are placed after its own
    interface = build_boot_class(&image, "java/lang/Runnable");
    throwable = build_boot_class(&image, "java/lang/Throwable");
    return 0;
}

// The last letter picks the answer, so that a mutation reaches each of them. Most names stand for
// Object, and so are assignable to each other.
static const struct class *load(UNUSED struct verifier_host *host, const char *name,
                                size_t length) {
    switch (length ? name[length - 1] : 'x') {
    case 'x': return NULL;
    case 'y': return interface;
    case 'z': return throwable;
    default: return object;
    }
}

static void analyse(const struct method *method) {
    AUTO_FREE uint64_t *bits =
        xmalloc(bitmap_words(method->max_locals + method->max_stack) * sizeof *bits + 1);
    unsigned next_place = 0;
    FOR_EACH_BCI (bci, method->code, 0, method->code_length) {
        if (bci < next_place || !opcode_has(method->code[bci], OPCODE_THROWS)) continue;
        next_place = bci + method->code_length / PLACES_PER_METHOD;
        bytecode_reference_map(method, bci, bits);
        free(null_pointer_message(method, bci));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
    AUTO_CLASS_FILE file = {
        .start = data, .length = length, .checks = length % 2 ? FORMAT_STRICT : FORMAT_ANY_NAMES};
    if (!class_file_read(&file)) return 0;
    struct loader loader = {.kind = LOADER_USER, .group.loader = &loader};
    AUTO_SYMBOL *name = class_file_acquire_name(&file, file.this_index);
    struct class outline = {.name = name,
                            .super = object,
                            .access = file.access,
                            .loader = &loader,
                            .group = &loader.group};
    struct class *class = class_build(&outline, &file, true);

    struct verdict verdict = verifier_check_types(&(struct verifier_host){load, STEP_LIMIT}, class);
    free(verdict.message);
    FOR_EACH_METHOD (method, class)
        if (verdict.kind == VERDICT_VALID && method->kind == METHOD_BYTECODE) analyse(method);
    class_discard(class);
    metaspace_free(&loader.group.arena);
    return 0;
}
