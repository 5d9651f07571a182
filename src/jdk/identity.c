#include "jdk/identity.h"

#include "base/text.h"
#include "jdk/arguments.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"

#define VERSION_PROPS "java/lang/VersionProps"

KNOWN_FIELD(java_version, VERSION_PROPS, "java_version");

char *joined_options(void) {
    struct text options = {0};
    for (uint32_t index = 0; index < vm.arguments->options.count; index++)
        text_printf(&options, index ? " %s" : "%s", vm.arguments->options.items[index]);
    return text_take(&options);
}

char *library_version(void) {
    struct object *statics = class_mirror(class_find_loaded(boot_loader, SYMBOL(VERSION_PROPS)));
    return string_to_utf8(ref_field(statics, java_version()));
}
