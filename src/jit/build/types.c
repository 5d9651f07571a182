// types.c: what declarations say about references, and testing an object's class.
#include <string.h>

#include "jit/build/builder.h"
#include "runtime/classes.h"
#include "runtime/exception.h"

static struct class *innermost_element(struct class *class) {
    while (class_is_array(class)) class = class->component;
    return class;
}

struct ref_type type_of_class(struct class *class) {
    const struct class *element = innermost_element(class);
    return (struct ref_type){class, class_is_primitive(element) || element->access & ACC_FINAL,
                             false};
}

// Only the boot loader may define the java packages, with few exceptions that it does not know.
static struct class *find_named(const struct class *from, const char *name, size_t length) {
    const struct symbol *symbol = symbol_find(name, length);
    if (!symbol) return NULL;
    if (symbol == from->name && !(from->traits & CLASS_HIDDEN)) return class_original(from);
    return class_find_loaded(strncmp(name, "java/", 5) == 0 ? boot_loader : from->loader, symbol);
}

// The verifier lets any object pass for an interface, so a declared interface says nothing.
struct ref_type declared_type(const struct class *from, const char *descriptor) {
    static const char object[] = "Ljava/lang/Object;";
    if (*descriptor != 'L' && *descriptor != '[') return (struct ref_type){0};
    const char *element = descriptor + strspn(descriptor, "[");
    struct class *class =
        *element != 'L' ? core_classes.primitives[type_of_descriptor(*element)]
        : strncmp(element, object, sizeof object - 1) == 0
            ? core_classes.object
            : find_named(from, element + 1, (size_t)(strchr(element, ';') - element - 1));
    if (class && class_is_interface(class)) class = NULL;
    for (; class && descriptor < element; descriptor++) class = LOAD_ACQUIRE(&class->array_class);
    return class ? type_of_class(class) : (struct ref_type){0};
}

struct node *type_id_of(struct builder *builder, struct node *object) {
    return emit_unary(builder->emitter, IR_TYPE_ID, IR_I32, object);
}

struct node *class_pointer_of(struct builder *builder, struct node *object) {
    return emit_load(builder->emitter, emit_address(builder->emitter, type_classes),
                     type_id_of(builder, object),
                     (struct access){0, 3, MEMORY_I64, LOCATION_IMMUTABLE});
}

struct node *load_metadata(struct builder *builder, struct node *address, size_t offset,
                           enum memory_type memory) {
    return emit_load(builder->emitter, address, NULL,
                     (struct access){(int32_t)offset, 0, memory, LOCATION_IMMUTABLE});
}

struct test exact_class_test(struct builder *builder, struct node *object,
                             const struct class *class) {
    return test_of(type_id_of(builder, object), IF_EQ,
                   emit_int(builder->emitter, (int32_t) class->type_id));
}

// The hierarchy has only linked classes, which says nothing about arrays of the others.
bool has_no_subtypes(struct builder *builder, struct class *class) {
    if (type_of_class(class).exact) return true;
    return !class_is_array(class) && !(class->access & (ACC_INTERFACE | ACC_ABSTRACT)) &&
           !LOAD_RELAXED(&class->first_subclass) &&
           assume(builder, (struct assumption){ASSUME_LEAF_CLASS, .class = class});
}

struct test subtype_test(struct builder *builder, struct node *sub, struct node *super) {
    return test_of(emit_binary(builder->emitter, IR_IS_SUBTYPE, sub, super), IF_NE,
                   emit_int(builder->emitter, 0));
}

struct test instance_test(struct builder *builder, struct node *object, struct class *class) {
    struct emitter *emitter = builder->emitter;
    enum answer answer = decide_instance(emitter, object, class);
    if (answer != ANSWER_UNKNOWN)
        return test_of(emit_int(emitter, answer), IF_EQ, emit_int(emitter, ANSWER_YES));
    mention_class(builder, class);
    if (has_no_subtypes(builder, class)) return exact_class_test(builder, object, class);
    struct node *actual = class_pointer_of(builder, object), *wanted = emit_address(emitter, class);
    if (class->display_depth == NOT_IN_DISPLAY) return subtype_test(builder, actual, wanted);
    size_t entry = offsetof(struct class, display) + class->display_depth * sizeof class;
    return test_of(load_metadata(builder, actual, entry, MEMORY_I64), IF_EQ, wanted);
}

// Sends null to `done`, and goes on where the object is not null.
static void let_null_pass(struct builder *builder, struct node *object, struct join *done,
                          struct node *result) {
    struct fork fork =
        emit_branch(builder->emitter, test_of(object, IF_EQ, emit_null(builder->emitter)), 0.1f);
    emit_enter(builder->emitter, fork.yes);
    join_add_value(builder, done, result);
    emit_enter(builder->emitter, fork.no);
}

static void throw_cast_of(struct thread *thread, struct object *object, const struct class *class) {
    throw_class_cast(thread, class_of(object), class);
}

static void throw_store_of(struct thread *thread, struct object *object) {
    throw_array_store(thread, class_of(object));
}

// `thrower` is NULL where the interpreter is to find out what happens.
static void check_instance(struct builder *builder, struct node *object, struct class *class,
                           enum trap_reason reason, const struct call *thrower) {
    if (decide_instance(builder->emitter, object, class) == ANSWER_YES) return;
    struct join done = {0};
    let_null_pass(builder, object, &done, NULL);
    struct test test = instance_test(builder, object, class);
    if (thrower)
        check(builder, test, reason, thrower, NODES(object, emit_address(builder->emitter, class)));
    else
        guard(builder, test, reason);
    join_add_value(builder, &done, NULL);
    join_merge(builder, &done);
    learn_class(builder->emitter, builder->emitter->block, object, class,
                type_of_class(class).exact);
}

void check_cast(struct builder *builder, struct node *object, struct class *class,
                enum trap_reason reason) {
    check_instance(builder, object, class, reason, NULL);
}

void test_instance(struct builder *builder, struct node *object, struct class *class,
                   struct join *results, float probability) {
    struct emitter *emitter = builder->emitter;
    let_null_pass(builder, object, results, emit_int(emitter, 0));
    struct fork fork = emit_branch(emitter, instance_test(builder, object, class), probability);
    emit_enter(emitter, fork.no);
    join_add_value(builder, results, emit_int(emitter, 0));
    if (emit_enter(emitter, fork.yes)) learn_class(emitter, fork.yes, object, class, false);
    join_add_value(builder, results, emit_int(emitter, 1));
}

// Most arrays are of just the class that they are declared as.
void check_array_store(struct builder *builder, struct node *array, struct node *value) {
    if (is_constant(value)) return;
    struct ref_type type = ref_type_of(builder->emitter, array);
    if (type.class && class_is_array(type.class) &&
        (type.exact || may_speculate(builder, TRAP_TYPE_PROFILE))) {
        if (!type.exact)
            guard(builder, exact_class_test(builder, array, type.class), TRAP_TYPE_PROFILE);
        return check_instance(builder, value, type.class->component, TRAP_CLASS_CHECK,
                              C_FUNCTION(throw_store_of, 0));
    }
    struct join done = {0};
    let_null_pass(builder, value, &done, NULL);
    struct node *component =
        CLASS_MEMBER(builder, class_pointer_of(builder, array), component, MEMORY_I64);
    check(builder, subtype_test(builder, class_pointer_of(builder, value), component),
          TRAP_CLASS_CHECK, C_FUNCTION(throw_store_of, 0), NODES(value));
    join_add_value(builder, &done, NULL);
    join_merge(builder, &done);
}

// From the branch that tests the result, since the profile has only the first two classes.
static float chance_of_instance(const struct builder *builder) {
    const struct scope *scope = builder->scope;
    enum opcode next = scope->method->code[scope->next_bci];
    if (next != OP_IFEQ && next != OP_IFNE) return 0.5f;
    float taken = chance_of_branch(branch_site_at(scope->prepared, scope->next_bci));
    return next == OP_IFNE ? taken : 1 - taken;
}

void parse_type_check(struct builder *builder, enum opcode opcode) {
    struct emitter *emitter = builder->emitter;
    const struct scope *scope = builder->scope;
    const struct type_site *site = type_site_at(scope->prepared, scope->bci);
    struct class *class = peek_class(scope->method->holder, constant_index(builder));
    struct node *object = pop(builder, IR_REF), *null = emit_null(emitter);
    if (!class) {
        guard(builder, test_of(object, IF_EQ, null), unresolved_reason(builder));
        return push(builder, opcode == OP_CHECKCAST ? null : emit_int(emitter, 0));
    }
    if (opcode == OP_CHECKCAST && decide_instance(emitter, object, class) == ANSWER_YES)
        return push(builder, object);
    if (site->profile.counts[0] >= ENOUGH_SAMPLES && !site->saw_null && !is_constant(object) &&
        may_speculate(builder, TRAP_NULL_PROFILE))
        guard(builder, test_of(object, IF_NE, null), TRAP_NULL_PROFILE);
    if (opcode == OP_CHECKCAST) {
        check_instance(builder, object, class, TRAP_CLASS_CHECK, C_FUNCTION(throw_cast_of, 0));
        return push(builder, object);
    }
    struct join results = {0};
    test_instance(builder, object, class, &results, chance_of_instance(builder));
    push_results(builder, &results, IR_I32);
}
