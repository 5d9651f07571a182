#include "jdk/image/image.h"

#include <errno.h>

#include "jdk/arguments.h"
#include "jdk/image/image_file.h"
#include "jdk/image/stream.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

const struct image_root image_roots[IMAGE_ROOT_COUNT] = {
    {"jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders"},
    {"jdk/internal/module/ArchivedBootLayer", "archivedBootLayer"},
};

// Only the main thread touches this, while the VM starts.
static struct {
    bool tried, used;
    struct image_file file;
    const uint32_t *unread;
    struct handle *objects;
    struct class **classes;
    uint32_t roots[IMAGE_ROOT_COUNT];
} image;

// Whether the options leave the built-in loaders and the boot layer as they are by default.
static bool image_applies(void) {
    static const char *const prefixes[] = {"jdk.module.", "jdk.system.module.",
                                           "jdk.boot.class.path.append",
                                           "java.system.class.loader"};
    const struct arguments *arguments = vm.arguments;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (arguments_have_property_prefix(arguments, prefixes[i])) return false;
    return vm.flags.UseSharedSpaces && !arguments->boot_class_path_append.count &&
           !arguments->patched_modules.count;
}

static void finish_loading(void) {
    if (image.objects) global_handle_free(image.objects);
    free(image.classes);
    image_file_close(&image.file);
    image.objects = NULL;
    image.classes = NULL;
}

static void load(struct thread *thread, enum image_place place) {
    image.file = image_file_open(place);
    image.unread = image.file.contents;
    struct object *objects =
        image.unread ? load_objects(thread, &image.unread, &image.classes, image.roots) : NULL;
    if (!objects) {
        finish_loading();
        return;
    }
    image.objects = global_handle_new(objects);
    image.used = true;
    if (LOG_ENABLED(&vm.log, INFO, CDS)) {
        AUTO_FREE char *path = image_path(place);
        LOG_INFO(&vm.log, CDS, "Using the boot image %s", path);
    }
}

void image_fill_holder(struct thread *thread, struct class *holder) {
    for (unsigned i = 0; i < IMAGE_ROOT_COUNT; i++) {
        if (strcmp(holder->name->text, image_roots[i].holder) != 0) continue;
        if (!image.tried && image_applies() && !vm.flags.DumpSharedSpaces) {
            image.tried = true;
            load(thread, IMAGE_BESIDE_VM);
            if (!image.used && !thread->exception) load(thread, IMAGE_IN_CACHE);
        }
        if (image.objects)
            field_store(NULL, class_declared_field(holder, symbol_from(image_roots[i].field), NULL),
                        ref_slot(ref_element(image.objects->object, (int32_t)image.roots[i])));
    }
}

void image_define_modules(struct thread *thread) {
    if (!image.objects) return;
    load_modules(thread, &image.unread, image.objects);
    for (struct class **each = image.classes; *each && class_initialize(thread, *each); each++) {
    }
    finish_loading();
}

// Returns NULL, or why it failed.
static const char *save(enum image_place place) {
    AUTO_TEXT contents = {0};
    AUTO_TABLE numbers = {0};
    if (!image_applies()) return "the options change the boot layer";
    if (!save_objects(&contents, &numbers))
        return "this class library's boot layer cannot be saved";
    save_modules(&contents, &numbers);
    return image_file_write(place, &contents) ? NULL : strerror(errno);
}

void image_refresh(void) {
    if (image.used || !(image_applies() || vm.flags.DumpSharedSpaces)) return;
    enum image_place place = vm.flags.DumpSharedSpaces ? IMAGE_BESIDE_VM : IMAGE_IN_CACHE;
    AUTO_FREE char *path = image_path(place);
    const char *problem = path ? save(place) : "there is no home folder";
    if (problem && vm.flags.DumpSharedSpaces)
        vm_fail_to_start("Cannot write %s: %s", path, problem);
    if (problem)
        LOG_INFO(&vm.log, CDS, "Cannot write a boot image: %s", problem);
    else
        LOG_INFO(&vm.log, CDS, "Wrote the boot image %s", path);
    if (vm.flags.DumpSharedSpaces) vm_exit(0);
}
