// Feeds the class-file reader the JDK's own classes: whole, truncated and mutated. Each input ends
// at an inaccessible page, so reading past its end is a fault.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "class/class_build.h"
#include "class/jimage.h"
#include "heap/heap.h"

enum { ROOM_BYTES = 64 * 1024, MUTANTS_PER_CLASS = 4000 };

// Between them: lambdas, a record, a sealed interface, nests, constants, annotations and an enum.
static const char *const samples[] = {
    "java/util/function/Predicate",
    "java/lang/constant/ConstantDesc",
    "java/lang/Boolean",
    "java/lang/Thread$State",
    "jdk/internal/misc/Signal$1",
    "java/lang/Double",
    "sun/nio/ch/Net$1",
};

static struct jimage image;
static uint8_t *guard_page;

static struct bytes image_class(const char *name) {
    struct bytes bytes = jimage_find_class(&image, "java.base", symbol_from(name)).bytes;
    assert_non_null(bytes.data);
    assert_true(bytes.length <= ROOM_BYTES);
    return bytes;
}

static uint8_t *copy_to_edge(struct bytes bytes, size_t length) {
    return memcpy(guard_page - length, bytes.data, length);
}

static struct class_file strict_file(const uint8_t *start, size_t length) {
    return (struct class_file){.start = start, .length = length, .checks = FORMAT_STRICT};
}

static void ignore_roots(UNUSED struct mutator *mutator, UNUSED struct root_visitor *visitor) {}

static int set_up(UNUSED void **state) {
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *path =
        xformat("%.*s/../jdk/lib/modules", (int)(strrchr(program, '/') - program), program);
    assert_null(jimage_open(&image, path));
    uint8_t *room = os_reserve(ROOM_BYTES + OS_PAGE_BYTES, OS_PAGE_BYTES);
    assert_true(room && os_commit(room, ROOM_BYTES));
    guard_page = room + ROOM_BYTES;

    static struct flags flags;
    static struct log log;
    static const struct heap_client client = {.visit_thread_roots = ignore_roots};
    flags_init(&flags);
    log_init(&log);
    char *error = NULL;
    struct heap *heap = heap_create(&flags, &log, &client, &error);
    assert_non_null(heap);
    class_model_init(heap, NULL);
    return 0;
}

// Building trusts the checks, so it shows whether they were enough. Returns how many methods.
static unsigned build(const struct class_file *file) {
    struct loader loader = {.kind = LOADER_USER, .group.loader = &loader};
    AUTO_SYMBOL *name = class_file_acquire_name(file, file->this_index);
    struct class outline = {
        .name = name, .loader = &loader, .group = &loader.group, .access = file->access};
    struct class *class = class_build(&outline, file, true);
    FOR_EACH_METHOD (method, class) {
        assert_ptr_equal(class_declared_method(class, method->name, method->descriptor), method);
        free(method_external_name(method));
        method_line_number(method, 0);
    }
    for (unsigned i = 1; i < constant_count(class); i++)
        if (constant_tag(class, i) >= CONSTANT_FIELD &&
            constant_tag(class, i) <= CONSTANT_INTERFACE_METHOD)
            constant_member(class, i);
    unsigned methods = class->method_count;
    class_discard(class);
    metaspace_free(&loader.group.arena);
    return methods;
}

// Static fields are placed after those of java.lang.Class.
static void lay_out_mirrors(void) {
    static struct loader boot = {.kind = LOADER_BOOT,
                                 .group = {.loader = &boot, .permanent = true}};
    struct bytes bytes = jimage_find_class(&image, "java.base", SYMBOL("java/lang/Class")).bytes;
    AUTO_CLASS_FILE file = strict_file(bytes.data, bytes.length);
    assert_true(class_file_read(&file));
    class_build(
        &(struct class){.name = SYMBOL("java/lang/Class"), .loader = &boot, .group = &boot.group},
        &file, true);
}

static void the_image_has_only_its_own_classes(UNUSED void **state) {
    assert_null(jimage_find_class(&image, "java.base", SYMBOL("java/lang/Objec")).bytes.data);
    assert_null(jimage_find_class(&image, "java.sql", SYMBOL("java/lang/Object")).bytes.data);
    assert_int_equal(read_u4(image_class("java/lang/Object").data), 0xcafebabe);
}

static void whole_files_are_accepted_and_leave_nothing(UNUSED void **state) {
    lay_out_mirrors();
    size_t used_bytes = metaspace_usage().used_bytes;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct bytes bytes = image_class(samples[i]);
        AUTO_CLASS_FILE file = strict_file(copy_to_edge(bytes, bytes.length), bytes.length);
        file.expected_name = samples[i];
        assert_true(class_file_read(&file));
        assert_true(build(&file) > 0);
    }
    assert_int_equal(metaspace_usage().used_bytes, used_bytes);
    assert_null(symbol_find("lambda$negate$1", strlen("lambda$negate$1")));
}

static void every_truncation_is_refused(UNUSED void **state) {
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct bytes bytes = image_class(samples[i]);
        for (size_t length = 0; length < bytes.length; length++) {
            AUTO_CLASS_FILE file = strict_file(copy_to_edge(bytes, length), length);
            assert_false(class_file_read(&file));
            assert_string_equal(file.error, "Truncated class file");
        }
    }
}

static void mutants_are_refused_or_can_be_built(UNUSED void **state) {
    unsigned seed = 1, accepted = 0, total = COUNT_OF(samples) * MUTANTS_PER_CLASS;
    for (unsigned round = 0; round < total; round++) {
        struct bytes bytes = image_class(samples[round % COUNT_OF(samples)]);
        uint8_t *mutant = copy_to_edge(bytes, bytes.length);
        for (int changes = 1 + rand_r(&seed) % 3; changes; changes--) {
            uint8_t *victim = &mutant[(unsigned)rand_r(&seed) % bytes.length];
            *victim =
                (uint8_t)(rand_r(&seed) % 2 ? rand_r(&seed) : *victim + rand_r(&seed) % 5 - 2);
        }
        AUTO_CLASS_FILE file = strict_file(mutant, bytes.length);
        if (round % 2) file.checks = FORMAT_ANY_NAMES;
        if (class_file_read(&file)) {
            build(&file);
            accepted++;
        } else {
            assert_true(file.error_class && file.error[0]);
        }
    }
    assert_in_range(accepted, total / 20, total - total / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_image_has_only_its_own_classes),
        cmocka_unit_test(whole_files_are_accepted_and_leave_nothing),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(mutants_are_refused_or_can_be_built),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
