// objects.c: intrinsics for objects, classes, threads and references.
#include "base/os.h"
#include "heap/access.h"
#include "jit/intrinsics/intrinsics.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "runtime/monitor.h"

KNOWN_FIELD(reference_referent, "java/lang/ref/Reference", "referent");

static struct test has_bits(struct builder *builder, struct node *value, int bits) {
    return test_of(emit_immediate(builder->emitter, IR_AND, value, bits), IF_NE,
                   emit_int(builder->emitter, 0));
}

static struct test has_trait(struct builder *builder, struct node *class, enum class_trait trait) {
    return has_bits(builder, CLASS_MEMBER(builder, class, traits, MEMORY_U16), trait);
}

INTRINSIC(object_constructor) {
    struct node *object = call->arguments[0];
    struct test finalizes =
        has_trait(builder, class_pointer_of(builder, object), CLASS_FINALIZABLE);
    struct fork fork = emit_branch(builder->emitter, finalizes, 0.0001f);
    if (emit_enter(builder->emitter, fork.yes)) {
        call_runtime(builder, C_FUNCTION(register_finalizer, 0), IR_VOID, state_during(builder),
                     NODES(object));
        give(builder, call, NULL);
    }
    emit_enter(builder->emitter, fork.no);
    return give(builder, call, NULL);
}

static int32_t install_hash(struct thread *thread, struct object *object) {
    return object_hash(&thread->mutator, object);
}

INTRINSIC(identity_hash) {
    struct emitter *emitter = builder->emitter;
    struct node *object = call->arguments[0], *zero = emit_int(emitter, 0);
    struct fork fork = emit_branch(emitter, test_of(object, IF_EQ, emit_null(emitter)), 0.01f);
    emit_enter(emitter, fork.yes);
    give(builder, call, zero);
    emit_enter(emitter, fork.no);
    struct node *header =
        emit_load(emitter, object, NULL, (struct access){0, 0, MEMORY_I64, LOCATION_ANY});
    struct node *bits = emit_unary(emitter, IR_CONVERT, IR_I32,
                                   emit_immediate(emitter, IR_USHR, header, HEADER_HASH_SHIFT));
    struct node *hash = emit_immediate(emitter, IR_AND, bits, HEADER_HASH_MASK);
    fork = emit_branch(emitter, test_of(hash, IF_NE, zero), 0.9999f);
    emit_enter(emitter, fork.yes);
    give(builder, call, hash);
    emit_enter(emitter, fork.no);
    return give(
        builder, call,
        call_leaf(builder, C_FUNCTION(install_hash, 0), IR_I32, NODES(builder->thread, object)));
}

static struct object *clone_of(struct thread *thread, struct object *original) {
    HANDLE_SCOPE(thread);
    return object_clone(thread, handle_new(thread, original));
}

static void fill_clone(struct thread *thread, struct object *copy, const struct object *original) {
    object_clone_into(&thread->mutator, copy, original);
}

static bool is_simple_to_clone(const struct class *class) {
    enum { LARGEST_BYTES = 128 };
    return (class->traits & (CLASS_CLONEABLE | CLASS_FINALIZABLE | CLASS_REFERENCE)) ==
               CLASS_CLONEABLE &&
           class->instance_bytes <= LARGEST_BYTES;
}

// Field by field, so that the later passes see through it.
static struct node *clone_fields(struct builder *builder, struct node *original,
                                 struct class *class) {
    struct node *copy = allocate_instance(builder, class);
    for (; class; class = class->super) {
        FOR_EACH_FIELD (field, class)
            if (!(field->access & ACC_STATIC))
                emit_store(builder->emitter, copy, NULL, field_access(field),
                           load_field(builder, original, field));
    }
    return copy;
}

INTRINSIC(clone) {
    struct node *original = call->arguments[0], *copy;
    struct ref_type type = ref_type_of(builder->emitter, original);
    if (type.class && class_is_array(type.class)) {
        copy = allocate_array(builder, type_id_of(builder, original), type.class->element_type,
                              length_of(builder, original));
        uint32_t writes = elements_of(type.class->element_type);
        call_leaf(builder, C_FUNCTION(fill_clone, writes), IR_VOID,
                  NODES(builder->thread, copy, original));
    } else if (type.class && is_simple_to_clone(type.class) &&
               (type.exact || has_no_subtypes(builder, type.class))) {
        return give(builder, call, clone_fields(builder, original, type.class));
    } else {
        copy = call_runtime(builder, C_FUNCTION(clone_of, 0), IR_REF, state_during(builder),
                            NODES(original));
    }
    copy->ref = (struct ref_type){type.class, type.exact, true};
    return give(builder, call, copy);
}

static int32_t holds_lock(const struct thread *thread, const struct object *object) {
    return monitor_is_held(thread, object);
}

static struct node *test_lock(struct builder *builder, struct node *object) {
    require_not_null(builder, object);
    return call_leaf(builder, C_FUNCTION(holds_lock, 0), IR_I32, NODES(builder->thread, object));
}

INTRINSIC(holds_lock) {
    return give(builder, call, test_lock(builder, call->arguments[0]));
}

INTRINSIC(notify) {
    require(builder, test_lock(builder, call->arguments[0]), IF_NE, emit_int(builder->emitter, 0));
    call_runtime(builder, C_FUNCTION(monitor_notify, 0), IR_VOID, state_during(builder),
                 NODES(call->arguments[0], emit_int(builder->emitter, variant)));
    return give(builder, call, NULL);
}

INTRINSIC(nano_time) {
    return give(builder, call, call_leaf(builder, C_FUNCTION(os_monotonic_ns, 0), IR_I64, NULL, 0));
}

INTRINSIC(current_time_millis) {
    struct node *ns = call_leaf(builder, C_FUNCTION(os_realtime_ns, 0), IR_I64, NULL, 0);
    return give(builder, call, emit_immediate(builder->emitter, IR_DIV, ns, NS_PER_MS));
}

INTRINSIC(current_thread) {
    struct node *thread =
        load_metadata(builder, builder->thread, offsetof(struct thread, java_thread), MEMORY_ROOT);
    thread->ref = (struct ref_type){call->method->holder, .non_null = true};
    return give(builder, call, thread);
}

// Classes

static struct node *mirror_of(struct builder *builder, struct node *class) {
    if (is_constant(class) && class->bits)
        return mirror_constant(builder, (struct class *)(intptr_t) class->bits);
    struct node *root = CLASS_MEMBER(builder, class, mirror, MEMORY_I64);
    struct node *mirror = load_metadata(builder, root, 0, MEMORY_ROOT);
    mirror->ref = (struct ref_type){core_classes.class, .exact = true, .non_null = true};
    return mirror;
}

// The class that mirror_of was given, if that is where the node came from.
static struct node *class_behind(const struct node *mirror) {
    if (mirror->op != IR_LOAD || mirror->access.memory != MEMORY_ROOT) return NULL;
    const struct node *root = mirror->inputs[INPUT_BASE];
    return root->op == IR_LOAD ? root->inputs[INPUT_BASE] : NULL;
}

static struct node *class_of_mirror(struct builder *builder, struct node *mirror) {
    struct class *constant = constant_class(builder, mirror);
    if (constant) return emit_address(builder->emitter, constant);
    struct node *class = class_behind(mirror);
    return class ? class : load_metadata(builder, mirror, mirror_class_offset(), MEMORY_I64);
}

// NULL unless the type id is at hand.
static struct node *type_id_of_mirror(struct builder *builder, const struct node *mirror) {
    const struct class *constant = constant_class(builder, mirror);
    if (constant && !class_is_primitive(constant))
        return emit_int(builder->emitter, (int32_t)constant->type_id);
    const struct node *class = class_behind(mirror);
    return class && class->op == IR_LOAD ? class->inputs[INPUT_INDEX] : NULL;
}

void compare_mirrors_by_type_id(struct builder *builder, struct test *test) {
    struct node *a = type_id_of_mirror(builder, test->a), *b = type_id_of_mirror(builder, test->b);
    if (a && b) *test = test_of(a, test->condition, b);
}

INTRINSIC(get_class) {
    return give(builder, call, mirror_of(builder, class_pointer_of(builder, call->arguments[0])));
}

INTRINSIC(is_instance) {
    struct emitter *emitter = builder->emitter;
    struct node *mirror = call->arguments[0], *object = call->arguments[1];
    struct class *class = constant_class(builder, mirror);
    if (class && class_is_primitive(class)) return give(builder, call, emit_int(emitter, 0));
    if (class) {
        test_instance(builder, object, class, call->results, 0.9f);
        return true;
    }
    struct fork fork = emit_branch(emitter, test_of(object, IF_EQ, emit_null(emitter)), 0.1f);
    emit_enter(emitter, fork.yes);
    give(builder, call, emit_int(emitter, 0));
    emit_enter(emitter, fork.no);
    return give(builder, call,
                emit_binary(emitter, IR_IS_SUBTYPE, class_pointer_of(builder, object),
                            class_of_mirror(builder, mirror)));
}

INTRINSIC(is_assignable_from) {
    require_not_null(builder, call->arguments[1]);
    return give(builder, call,
                emit_binary(builder->emitter, IR_IS_SUBTYPE,
                            class_of_mirror(builder, call->arguments[1]),
                            class_of_mirror(builder, call->arguments[0])));
}

static struct test is_interface(struct builder *builder, struct node *class) {
    return has_bits(builder, CLASS_MEMBER(builder, class, access, MEMORY_U16), ACC_INTERFACE);
}

INTRINSIC(is_interface) {
    struct test test = is_interface(builder, class_of_mirror(builder, call->arguments[0]));
    return give(builder, call, emit_boolean(builder->emitter, test));
}

INTRINSIC(has_class_trait) {
    struct test test = has_trait(builder, class_of_mirror(builder, call->arguments[0]), variant);
    return give(builder, call, emit_boolean(builder->emitter, test));
}

// The variant is the offset of a set of flags in the class.
INTRINSIC(class_flags) {
    require_not_null(builder, call->arguments[0]);
    struct node *class = class_of_mirror(builder, call->arguments[0]);
    return give(builder, call, load_metadata(builder, class, (size_t)variant, MEMORY_U16));
}

INTRINSIC(get_superclass) {
    struct emitter *emitter = builder->emitter;
    struct node *class = class_of_mirror(builder, call->arguments[0]),
                *none = emit_long(emitter, 0);
    struct node *super = emit_select(emitter, is_interface(builder, class), none,
                                     CLASS_MEMBER(builder, class, super, MEMORY_I64));
    struct fork fork = emit_branch(emitter, test_of(super, IF_EQ, none), 0.2f);
    emit_enter(emitter, fork.yes);
    give(builder, call, emit_null(emitter));
    emit_enter(emitter, fork.no);
    return give(builder, call, mirror_of(builder, super));
}

INTRINSIC(array_length) {
    struct node *array = call->arguments[0];
    require_not_null(builder, array);
    guard(builder, has_trait(builder, class_pointer_of(builder, array), CLASS_ARRAY),
          TRAP_ARGUMENT);
    return give(builder, call, length_of(builder, array));
}

INTRINSIC(new_array) {
    struct emitter *emitter = builder->emitter;
    struct node *mirror = call->arguments[0], *length = call->arguments[1];
    const struct class *constant = constant_class(builder, mirror);
    const struct class *known = constant ? LOAD_ACQUIRE(&constant->array_class) : NULL;
    require(builder, length, IF_GE, emit_int(emitter, 0));
    if (known)
        return give(builder, call,
                    allocate_array(builder, emit_int(emitter, (int32_t)known->type_id),
                                   known->element_type, length));
    require_not_null(builder, mirror);
    struct node *component = class_of_mirror(builder, mirror);
    call_library_unless(builder, call,
                        test_negated(has_trait(builder, component, CLASS_PRIMITIVE)));
    struct node *class = emit_load(
        emitter, component, NULL,
        (struct access){offsetof(struct class, array_class), 0, MEMORY_I64, LOCATION_ANY});
    call_library_unless(builder, call, test_of(class, IF_NE, emit_long(emitter, 0)));
    struct node *array = allocate_array(builder, CLASS_MEMBER(builder, class, type_id, MEMORY_I32),
                                        TYPE_REFERENCE, length);
    array->ref.class = core_classes.primitive_arrays[TYPE_REFERENCE];
    return give(builder, call, array);
}

INTRINSIC(allocate_instance) {
    struct class *class = constant_class(builder, call->arguments[1]);
    if (!class || class->access & (ACC_ABSTRACT | ACC_INTERFACE) ||
        class->traits & (CLASS_ARRAY | CLASS_PRIMITIVE) || class == core_classes.class)
        return false;
    return give(builder, call, allocate_instance(builder, class));
}

// Frames of reflection and of method handles are skipped, and those are left to the stack walk.
INTRINSIC(caller_class) {
    const struct scope *caller = builder->scope->caller;
    if (!caller || !(builder->scope->method->traits & METHOD_CALLER_SENSITIVE) ||
        caller->method->traits & (METHOD_LAMBDA_FORM | METHOD_CALLER_SENSITIVE) ||
        caller->method->holder->traits & CLASS_MAGIC_ACCESSOR)
        return false;
    return give(builder, call, mirror_constant(builder, caller->method->holder));
}

// The rest

INTRINSIC(refers_to) {
    struct node *referent =
        emit_load(builder->emitter, call->arguments[0], NULL,
                  (struct access){(int32_t)reference_referent(), 0, MEMORY_REF, LOCATION_ANY});
    referent->flags = NODE_FLEETING;
    return give(builder, call,
                emit_boolean(builder->emitter, test_of(referent, IF_EQ, call->arguments[1])));
}

INTRINSIC(reachability_fence) {
    emit_unary(builder->emitter, IR_KEEP_ALIVE, IR_VOID, call->arguments[0]);
    return give(builder, call, NULL);
}

INTRINSIC(is_constant) {
    return give(builder, call, emit_int(builder->emitter, op_is(call->arguments[0]->op, FLOATING)));
}

INTRINSIC(first_argument) {
    return give(builder, call, call->arguments[0]);
}
