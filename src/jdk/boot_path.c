// boot_path.c: the JDK's image, and the folders and jars of --patch-module and -Xbootclasspath/a.
#include "runtime/boot_path.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/os.h"
#include "base/text.h"
#include "class/jimage.h"
#include "jdk/arguments.h"
#include "jdk/jar.h"
#include "runtime/vm.h"

struct path_entry {
    const char *module; // that it patches; NULL for the class path
    const char *path;
    bool opened, is_folder;
    struct jar *jar; // NULL if it is no jar, and then it is skipped
    struct path_entry *next;
};

static struct jimage image;
// Only ever appended to, under the lock, and so read with none.
static struct path_entry *first_entry, **last_link = &first_entry;
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;

#define FOR_EACH_ENTRY(each)                                         \
    for (struct path_entry *each = LOAD_ACQUIRE(&first_entry); each; \
         each = LOAD_ACQUIRE(&each->next))

static void add_entry(struct path_entry entry) {
    LOCK_SCOPE(&open_lock);
    STORE_RELEASE(last_link, memcpy(xmalloc(sizeof entry), &entry, sizeof entry));
    last_link = &(*last_link)->next;
}

void boot_path_init(void) {
    AUTO_FREE char *path = xformat("%s/lib/modules", vm.java_home);
    const char *problem = jimage_open(&image, path);
    if (problem) vm_fail_to_start("Cannot read %s: %s", path, problem);

    const struct arguments *arguments = vm.arguments;
    for (uint32_t i = 0; i < arguments->patched_modules.count; i++) {
        struct property patch = arguments->patched_modules.items[i];
        for (char *rest = xstrdup(patch.value); rest;)
            add_entry((struct path_entry){.module = patch.key, .path = strsep(&rest, ":")});
    }
    for (uint32_t i = 0; i < arguments->boot_class_path_append.count; i++)
        add_entry((struct path_entry){.path = arguments->boot_class_path_append.items[i]});
}

static void open_entry(struct path_entry *entry) {
    LOCK_SCOPE(&open_lock);
    struct stat status;
    if (entry->opened || stat(entry->path, &status)) return;
    entry->opened = true;
    entry->is_folder = S_ISDIR(status.st_mode);
    if (!entry->is_folder) entry->jar = jar_open(entry->path);
}

bool boot_path_append(const char *path) {
    struct path_entry entry = {.path = path};
    open_entry(&entry);
    if (!entry.is_folder && !entry.jar) return false;
    entry.path = xstrdup(path);
    add_entry(entry);
    return true;
}

static struct bytes read_from_folder(const char *folder, const char *file_name) {
    AUTO_FREE char *path = xformat("%s/%s", folder, file_name);
    AUTO_TEXT content = {0};
    if (!text_append_file(&content, path, INT32_MAX)) return (struct bytes){0};
    uint32_t length = (uint32_t)content.length;
    return (struct bytes){(const uint8_t *)text_take(&content), length};
}

static bool find_in_entry(struct thread *thread, struct path_entry *entry,
                          const struct symbol *name, struct class_definition *found) {
    AUTO_FREE char *file_name = xformat("%s.class", name->text);
    struct bytes bytes = {0};
    thread_enter_safe(thread);
    open_entry(entry);
    if (entry->is_folder) bytes = read_from_folder(entry->path, file_name);
    if (entry->jar) bytes = jar_read(entry->jar, file_name);
    thread_leave_safe(thread);
    found->bytes = bytes.data;
    found->length = bytes.length;
    found->source = entry->path;
    return bytes.data;
}

static const uint8_t *expand(struct jimage_resource resource, const struct symbol *name) {
    struct bytes stream = jimage_zlib_stream(&image, resource);
    uint8_t *data = xmalloc(resource.expanded_length);
    uLongf length = resource.expanded_length;
    if (!stream.data || uncompress(data, &length, stream.data, stream.length) != Z_OK)
        vm_fail_to_start("Cannot expand %s in the JDK's image: only jlink's zip compression "
                         "(--compress=2) is supported",
                         name->text);
    return data;
}

static bool patches(const struct path_entry *entry, const struct module *module) {
    return entry->module && !strcmp(entry->module, module->name->text);
}

bool boot_path_find(struct thread *thread, const struct module *module, const struct symbol *name,
                    struct class_definition *found) {
    FOR_EACH_ENTRY(entry) {
        bool applies = module ? patches(entry, module) : !entry->module;
        if (applies && find_in_entry(thread, entry, name, found)) return true;
    }
    if (!module) return false;
    struct jimage_resource resource = jimage_find_class(&image, module->name->text, name);
    found->in_image = !resource.expanded_length;
    found->bytes = found->in_image ? resource.bytes.data : expand(resource, name);
    found->length = found->in_image ? resource.bytes.length : resource.expanded_length;
    found->source = module->location;
    return found->bytes;
}

bool boot_path_has_module(const struct module *module) {
    FOR_EACH_ENTRY(entry) {
        if (module->name && patches(entry, module)) return false;
    }
    return module_is_from_jdk(module);
}

bool preview_is_enabled(void) {
    return vm.arguments->enable_preview;
}
