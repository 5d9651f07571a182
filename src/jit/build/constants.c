// constants.c: objects as constants, and the parts of them that can never change.
#include <string.h>

#include "jit/build/builder.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

struct node *object_constant(struct builder *builder, struct object *object, struct class *owner) {
    if (!object) return emit_null(builder->emitter);
    struct compilation *compilation = builder->compilation;
    for (uint32_t i = 0; i < compilation->objects.count; i++)
        if (*compilation->objects.items[i].handle == object) return builder->objects.items[i].node;
    struct node *node = node_new(builder->graph, IR_OBJECT, IR_REF, 0);
    node->object = compilation->objects.count;
    node->ref = (struct ref_type){class_of(object), .exact = true, .non_null = true};
    ARENA_PUSH(&compilation->arena, &compilation->objects,
               (struct object_constant){&handle_new(compilation->thread, object)->object, owner});
    ARENA_PUSH(&compilation->arena, &builder->objects, (struct known_object){node, 0});
    mention_class(builder, owner);
    mention_class(builder, node->ref.class);
    if (node->ref.class == core_classes.class) mention_class(builder, mirror_class(object));
    return node;
}

struct node *mirror_constant(struct builder *builder, struct class *class) {
    return object_constant(builder, class_mirror(class), class);
}

static struct class *owner_of(const struct builder *builder, const struct node *constant) {
    return builder->compilation->objects.items[constant->object].owner;
}

struct object *constant_object(const struct builder *builder, const struct node *node) {
    return node->op == IR_OBJECT ? *builder->compilation->objects.items[node->object].handle : NULL;
}

struct class *constant_class(const struct builder *builder, const struct node *node) {
    struct object *mirror = constant_object(builder, node);
    return mirror && class_of(mirror) == core_classes.class ? mirror_class(mirror) : NULL;
}

static struct node *slot_constant(struct builder *builder, enum type type, union slot value,
                                  struct class *owner) {
    if (type == TYPE_REFERENCE) return object_constant(builder, value.ref, owner);
    return emit_constant(builder->emitter, ir_type_of(type), value.j);
}

static bool is_in_package(const struct class *class, const char *package) {
    size_t length = strlen(package);
    return class->loader == boot_loader && strncmp(class->name->text, package, length) == 0 &&
           !strchr(class->name->text + length, '/');
}

static bool is_call_site_target(const struct field *field) {
    return field->name == SYMBOL("target") &&
           field->holder->name == SYMBOL("java/lang/invoke/CallSite");
}

bool is_trusted_final(const struct field *field) {
    const struct class *holder = field->holder;
    if (!(field->access & ACC_FINAL) || is_call_site_target(field)) return false;
    // System.setOut and its like replace the only static finals of a class type there.
    if (field->access & ACC_STATIC)
        return holder->name != SYMBOL("java/lang/System") || field->type != TYPE_REFERENCE;
    return holder->traits & (CLASS_HIDDEN | CLASS_RECORD) || is_in_package(holder, "java/lang/") ||
           is_in_package(holder, "java/lang/invoke/") ||
           (is_in_package(holder, "java/util/concurrent/atomic/") &&
            strstr(holder->name->text, "FieldUpdater$"));
}

static void note_stable(struct builder *builder, const struct node *array, uint32_t dimensions) {
    if (array->op != IR_OBJECT) return;
    struct known_object *known = &builder->objects.items[array->object];
    known->stable_dimensions = MAX(known->stable_dimensions, dimensions);
}

struct node *fold_field(struct builder *builder, struct node *base, const struct field *field) {
    bool is_static = field->access & ACC_STATIC;
    struct object *object = is_static ? NULL : constant_object(builder, base);
    if (is_static ? !class_is_initialized(field->holder) : !instance_of(object, field->holder))
        return NULL;
    bool is_final = is_trusted_final(field), is_stable = field->traits & FIELD_STABLE;
    if (!is_final && !is_stable && !is_call_site_target(field)) return NULL;
    struct node *value = slot_constant(builder, field->type, field_load(object, field),
                                       is_static ? field->holder : owner_of(builder, base));
    // An instance's final may be seen before its constructor has set it.
    if (is_constant_of(value, 0) && !(is_final && (is_static || field->type != TYPE_REFERENCE)))
        return NULL;
    if (is_call_site_target(field))
        assume(builder, (struct assumption){ASSUME_CALL_SITE_TARGET, .holder = base->object,
                                            .value = value->object});
    if (is_stable) note_stable(builder, value, (uint32_t)strspn(field->descriptor->text, "["));
    return value;
}

struct node *fold_element(struct builder *builder, struct node *array, struct node *index,
                          enum type type) {
    struct object *object = constant_object(builder, array);
    if (!object || !is_constant(index) || !is_live(builder)) return NULL;
    uint32_t dimensions = builder->objects.items[array->object].stable_dimensions;
    if (!dimensions || index->bits < 0 || index->bits >= array_length(object)) return NULL;
    size_t offset = ARRAY_ELEMENTS_OFFSET + (size_t)index->bits * type_bytes(type);
    struct node *value =
        slot_constant(builder, type, object_load(object, offset, type), owner_of(builder, array));
    if (is_constant_of(value, 0)) return NULL;
    note_stable(builder, value, dimensions - 1);
    return value;
}

static struct object *resolve_string(struct thread *thread, struct class *from, unsigned index) {
    struct object **root = resolve_object_constant(thread, from, index);
    return root ? *root : NULL;
}

// Messages for rare errors are many, and none is worth another compilation.
static void load_unresolved(struct builder *builder, struct class *from, unsigned index) {
    struct emitter *emitter = builder->emitter;
    if (constant_tag(from, index) != CONSTANT_STRING ||
        (builder->compilation->failures == 0 && has_profile(builder)))
        return trap(builder, unresolved_reason(builder));
    struct node *string =
        call_runtime(builder, C_FUNCTION(resolve_string, 0), IR_REF, state_before(builder),
                     NODES(emit_address(emitter, from), emit_int(emitter, (int32_t)index)));
    string->ref = (struct ref_type){core_classes.string, .exact = true, .non_null = true};
    push(builder, string);
}

void parse_ldc(struct builder *builder) {
    static const uint8_t number_types[] = {[CONSTANT_INTEGER] = IR_I32,
                                           [CONSTANT_FLOAT] = IR_F32,
                                           [CONSTANT_LONG] = IR_I64,
                                           [CONSTANT_DOUBLE] = IR_F64};
    const struct scope *scope = builder->scope;
    struct class *from = scope->method->holder;
    unsigned index = constant_index(builder);
    enum constant_tag tag = constant_tag(from, index);
    if (tag <= CONSTANT_DOUBLE)
        return push(builder, emit_constant(builder->emitter, number_types[tag],
                                           (int64_t)constant_number(from, index)));
    struct object **root = peek_object_constant(from, index);
    if (!root) return load_unresolved(builder, from, index);
    union slot value = ref_slot(*root);
    bool is_boxed = !bytecode_stack_effect(scope->method, scope->bci).pushes_reference;
    enum type type = is_boxed ? unbox(*root, &value) : TYPE_REFERENCE;
    push(builder, slot_constant(builder, type, value, from));
}
