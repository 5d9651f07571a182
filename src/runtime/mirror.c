#include "runtime/mirror.h"

#include "runtime/known.h"

#define CLASS "java/lang/Class"
KNOWN_FIELD(vm_class, CLASS, "vmClass");
KNOWN_FIELD(vm_roots, CLASS, "vmRoots");
KNOWN_FIELD(vm_bytes, CLASS, "vmBytes");
KNOWN_FIELD(vm_static_references, CLASS, "vmStaticReferences");
KNOWN_FIELD(domain_field, CLASS, "protectionDomain");
KNOWN_FIELD(loader_field, CLASS, "classLoader");
KNOWN_FIELD(module_field, CLASS, "module");
KNOWN_FIELD(component_field, CLASS, "componentType");
KNOWN_FIELD(data_field, CLASS, "classData");

struct class *mirror_class(struct object *mirror) {
    return FIELD(struct class *, mirror, vm_class());
}

uint32_t mirror_class_offset(void) {
    return vm_class();
}

struct object *class_protection_domain(const struct class *class) {
    return ref_field(class_mirror(class), domain_field());
}

struct object *mirror_allocate(struct thread *thread, const struct class *class) {
    uint32_t bytes = core_classes.class->instance_bytes + (class ? class->static_bytes : 0);
    struct object *mirror = allocate_object(thread, core_classes.class->type_id, bytes);
    if (!mirror) return NULL;
    FIELD(uint32_t, mirror, vm_bytes()) = bytes;
    FIELD(uint32_t, mirror, vm_static_references()) = class ? class->static_reference_count : 0;
    return mirror;
}

void mirror_update_module(const struct class *class) {
    struct object **module = LOAD_ACQUIRE(&class_module(class)->object);
    if (module) set_ref_field(class_mirror(class), module_field(), *module);
}

void mirror_attach(struct class *class, struct object *mirror, struct object *protection_domain,
                   struct object *class_data) {
    class->mirror = class_add_root(class, mirror);
    FIELD(struct class *, mirror, vm_class()) = class;
    if (class_can_unload(class)) FIELD(struct root_set *, mirror, vm_roots()) = class->group->roots;
    set_ref_field(mirror, loader_field(), loader_object(class->loader));
    set_ref_field(mirror, domain_field(), protection_domain);
    set_ref_field(mirror, data_field(), class_data);
    if (class->component) set_ref_field(mirror, component_field(), class_mirror(class->component));
    mirror_update_module(class);
}
