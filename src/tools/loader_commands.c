// loader_commands.c: how many classes and how much Metaspace each class loader has.
#include <inttypes.h>

#include "base/os.h"
#include "class/loader.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "tools/command.h"

KNOWN_FIELD(loader_parent, "java/lang/ClassLoader", "parent");

struct tally {
    size_t classes, committed_bytes, used_bytes;
};

static void tally_group(struct tally *tally, const struct class_group *group) {
    for (const struct class *class = group->classes; class; class = class->next_in_group)
        tally->classes++;
    tally->committed_bytes += group->arena.committed_bytes;
    tally->used_bytes += group->arena.used_bytes;
}

static void print_tally(struct tally tally, const char *label, struct text *out) {
    text_printf(out, "%8zu  %8zu  %8zu  %s\n", tally.classes, tally.committed_bytes,
                tally.used_bytes, label);
}

// Groups are listed newest first, so a loader's hidden classes come before its own group.
static void print_loader(const struct loader *loader, struct text *out) {
    struct tally own = {0}, hidden = {0};
    tally_group(&own, &loader->group);
    for (const struct class_group *each = loader->group.previous; each; each = each->previous)
        if (each->loader == loader) tally_group(&hidden, each);
    struct object *object = loader_object(loader);
    struct object *parent = object ? ref_field(object, loader_parent()) : NULL;
    text_printf(out, "0x%016" PRIxPTR "  0x%016" PRIxPTR "  0x%016" PRIxPTR, (uintptr_t)object,
                (uintptr_t)parent, (uintptr_t)loader);
    AUTO_FREE char *type = object ? class_external_name(class_of(object)) : NULL;
    print_tally(own, type ? type : "<boot class loader>", out);
    if (!hidden.classes) return;
    text_printf(out, "%58s", "");
    print_tally(hidden, " + hidden classes", out);
}

COMMAND(print_loaders, "VM.classloader_stats", "Print the classes and Metaspace of each loader.") {
    text_append(call->out, "ClassLoader         Parent              CLD*               "
                           "Classes   ChunkSz   BlockSz  Type\n");
    struct tally total = {0};
    size_t loaders = 0;
    LOCK_SCOPE(&class_table_lock);
    for (const struct class_group *group = first_class_group; group; group = group->next) {
        tally_group(&total, group);
        if (group != &group->loader->group) continue;
        print_loader(group->loader, call->out);
        loaders++;
    }
    text_printf(call->out, "Total = %-50zu", loaders);
    print_tally(total, "", call->out);
    text_append(call->out, "ChunkSz: bytes of Metaspace committed\nBlockSz: bytes of it in use\n");
}
