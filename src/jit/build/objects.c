// objects.c: fields, array elements, allocation and class initialization.
#include "jit/build/builder.h"
#include "runtime/classes.h"
#include "runtime/exception.h"

// Code that is compiled before its time is discarded once the class is ready, so that its successor
// has no checks and can fold the class's constants.
void require_initialized(struct builder *builder, struct class *class) {
    const struct method *root = builder->compilation->method;
    // A static method runs only once its class is initialized, or in the thread that is doing that.
    bool may_use = root->access & ACC_STATIC && root->holder == class;
    if (class_is_initialized(class) || (may_use && root->name == SYMBOL("<clinit>"))) return;
    if (LOAD_ACQUIRE(&class->state) < CLASS_INITIALIZING && may_speculate(builder, TRAP_UNRESOLVED))
        return trap(builder, TRAP_UNRESOLVED);
    struct emitter *emitter = builder->emitter;
    struct node *pointer = emit_address(emitter, class);
    struct node *state =
        emit_load(emitter, pointer, NULL,
                  (struct access){offsetof(struct class, state), 0, MEMORY_U8, LOCATION_ANY});
    guard(builder, test_of(state, IF_NE, emit_int(emitter, CLASS_INITIALIZED)), TRAP_UNRESOLVED);
    if (!may_use)
        call_runtime(builder, C_FUNCTION(class_initialize_slow, 0), IR_VOID, state_before(builder),
                     NODES(pointer));
}

struct node *narrow(struct builder *builder, struct node *value, enum type type) {
    if (type == TYPE_BOOLEAN) return emit_immediate(builder->emitter, IR_AND, value, 1);
    return emit_narrowed(builder->emitter, value, memory_type_of(type));
}

// Fields

struct access field_access(const struct field *field) {
    uint32_t hash = field->holder->type_id * 7 + field->offset / 4;
    uint8_t location = is_trusted_final(field) && !(field->access & ACC_STATIC)
                           ? LOCATION_FINAL
                           : LOCATION_FIELD + hash % (LOCATION_COUNT - LOCATION_FIELD);
    return (struct access){(int32_t)field->offset, 0, memory_type_of(field->type), location};
}

struct node *load_field(struct builder *builder, struct node *object, const struct field *field) {
    struct node *constant = fold_field(builder, object, field);
    if (constant) return constant;
    if (!object) object = mirror_constant(builder, field->holder);
    if (object->op == IR_PHI && object->boxed && field->holder == object->ref.class)
        return object->boxed;
    struct node *load = access_new(builder->graph, IR_LOAD, object, NULL, field_access(field));
    if (field->access & ACC_VOLATILE) load->flags |= NODE_ORDERED;
    if (field->traits & FIELD_REFERENT) load->flags |= NODE_WEAK_REFERENT;
    struct node *value = emit(builder->emitter, load);
    if (value == load) load->ref = declared_type(field->holder, field->descriptor->text);
    return value;
}

static void store_field(struct builder *builder, struct node *object, const struct field *field,
                        struct node *value) {
    if (!object) object = mirror_constant(builder, field->holder);
    if (field->type == TYPE_BOOLEAN) value = narrow(builder, value, TYPE_BOOLEAN);
    emit_store(builder->emitter, object, NULL, field_access(field), value);
    if (field->access & ACC_VOLATILE) emit_fence(builder->emitter, FENCE_FULL);
}

void parse_field_access(struct builder *builder, enum opcode opcode) {
    const struct field *field = peek_field(builder->scope->method, constant_index(builder), opcode);
    if (!field) return trap(builder, unresolved_reason(builder));
    bool stores = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC;
    struct node *value = stores ? pop(builder, ir_type_of(field->type)) : NULL;
    struct node *object = field->access & ACC_STATIC ? NULL : pop(builder, IR_REF);
    if (object)
        check_not_null(builder, object);
    else
        require_initialized(builder, field->holder);
    if (stores)
        store_field(builder, object, field, value);
    else
        push(builder, load_field(builder, object, field));
}

// Arrays

// In the order of the array instructions.
static const uint8_t element_types[] = {TYPE_INT,       TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                                        TYPE_REFERENCE, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};

struct access element_access(enum type type) {
    enum memory_type memory = memory_type_of(type);
    return (struct access){ARRAY_ELEMENTS_OFFSET, (uint8_t)__builtin_ctz(type_bytes(type)), memory,
                           LOCATION_ARRAY + memory};
}

struct node *length_of(struct builder *builder, struct node *array) {
    struct object *constant = constant_object(builder, array);
    if (constant && class_is_array(class_of(constant)))
        return emit_int(builder->emitter, array_length(constant));
    return emit_array_length(builder->emitter, array);
}

static void check_element(struct builder *builder, struct node *array, struct node *index) {
    check_not_null(builder, array);
    struct node *length = length_of(builder, array);
    check(builder, test_of(index, IF_BELOW, length), TRAP_RANGE_CHECK,
          C_FUNCTION(throw_array_index, 0), NODES(index, length));
}

void parse_array_load(struct builder *builder, enum opcode opcode) {
    enum type type = element_types[opcode - OP_IALOAD];
    struct node *index = pop(builder, IR_I32), *array = pop(builder, IR_REF);
    check_element(builder, array, index);
    struct node *constant = fold_element(builder, array, index, type);
    if (constant) return push(builder, constant);
    struct node *load = access_new(builder->graph, IR_LOAD, array, index, element_access(type));
    if (type == TYPE_REFERENCE) {
        const struct class *class = ref_type_of(builder->emitter, array).class;
        if (class && class_is_array(class)) load->ref = type_of_class(class->component);
    }
    push(builder, emit(builder->emitter, load));
}

// bastore serves byte and boolean arrays, and keeps only one bit for the latter.
static struct node *byte_to_store(struct builder *builder, struct node *array, struct node *value) {
    struct node *bit = narrow(builder, value, TYPE_BOOLEAN);
    struct test is_booleans =
        exact_class_test(builder, array, core_classes.primitive_arrays[TYPE_BOOLEAN]);
    return emit_select(builder->emitter, is_booleans, bit, value);
}

void parse_array_store(struct builder *builder, enum opcode opcode) {
    enum type type = element_types[opcode - OP_IASTORE];
    struct node *value = pop(builder, ir_type_of(type));
    struct node *index = pop(builder, IR_I32), *array = pop(builder, IR_REF);
    check_element(builder, array, index);
    if (type == TYPE_REFERENCE) check_array_store(builder, array, value);
    if (type == TYPE_BYTE) value = byte_to_store(builder, array, value);
    emit_store(builder->emitter, array, index, element_access(type), value);
}

// Allocation

static struct node *allocate(struct builder *builder, struct node *node, struct class *class,
                             enum type element) {
    struct allocation *allocation = ARENA_NEW(builder->graph->arena, struct allocation, 1);
    *allocation = (struct allocation){class, memory_type_of(element)};
    node->allocation = allocation;
    node->ref = (struct ref_type){class, .exact = class != NULL, .non_null = true};
    if (class) mention_class(builder, class);
    return emit_throwing(builder, node, state_before(builder));
}

struct node *allocate_instance(struct builder *builder, struct class *class) {
    require_initialized(builder, class);
    return allocate(builder, node_new(builder->graph, IR_NEW, IR_REF, 0), class, TYPE_VOID);
}

struct node *allocate_array(struct builder *builder, struct node *type_id, enum type element,
                            struct node *length) {
    struct node *node = node_new(builder->graph, IR_NEW_ARRAY, IR_REF, 2);
    struct class *class = is_constant(type_id) ? type_classes[type_id->bits] : NULL;
    node->inputs[INPUT_TYPE_ID] = type_id;
    node->inputs[INPUT_LENGTH] = length;
    return allocate(builder, node, class, element);
}

static struct class *peek_operand_class(const struct builder *builder) {
    return peek_class(builder->scope->method->holder, constant_index(builder));
}

void parse_new(struct builder *builder) {
    struct class *class = peek_operand_class(builder);
    if (!class) return trap(builder, unresolved_reason(builder));
    if (class->access & (ACC_ABSTRACT | ACC_INTERFACE)) return trap(builder, TRAP_INTERPRET);
    push(builder, allocate_instance(builder, class));
}

void parse_new_array(struct builder *builder, enum opcode opcode) {
    struct emitter *emitter = builder->emitter;
    const struct scope *scope = builder->scope;
    enum type element =
        opcode == OP_NEWARRAY ? scope->method->code[scope->bci + 1] : TYPE_REFERENCE;
    struct class *class = core_classes.primitive_arrays[element];
    if (opcode == OP_ANEWARRAY) {
        struct class *component = peek_operand_class(builder);
        class = component ? LOAD_ACQUIRE(&component->array_class) : NULL;
        if (!class) return trap(builder, unresolved_reason(builder));
    }
    struct node *length = pop(builder, IR_I32);
    check(builder, test_of(length, IF_GE, emit_int(emitter, 0)), TRAP_ARGUMENT,
          C_FUNCTION(new_array, 0), NODES(emit_address(emitter, class), length));
    push(builder,
         allocate_array(builder, emit_int(emitter, (int32_t) class->type_id), element, length));
}

// The lengths come in an int array, since there may be any number of them.
static struct object *new_multi_array_of(struct thread *thread, struct class *class,
                                         struct object *lengths) {
    union slot slots[UINT8_MAX];
    for (int32_t i = 0; i < array_length(lengths); i++)
        slots[i] = int_slot(ELEMENTS(int32_t, lengths)[i]);
    return new_multi_array(thread, class, (unsigned)array_length(lengths), slots);
}

void parse_new_multi_array(struct builder *builder) {
    struct emitter *emitter = builder->emitter;
    struct class *class = peek_operand_class(builder);
    if (!class) return trap(builder, unresolved_reason(builder));
    int32_t dimensions = builder->scope->method->code[builder->scope->bci + 3];
    struct node **operands = pop_slots(builder, (uint32_t)dimensions);
    struct node *lengths = allocate_array(
        builder, emit_int(emitter, (int32_t)core_classes.primitive_arrays[TYPE_INT]->type_id),
        TYPE_INT, emit_int(emitter, dimensions));
    for (int32_t i = 0; i < dimensions; i++)
        emit_store(emitter, lengths, emit_int(emitter, i), element_access(TYPE_INT), operands[i]);
    struct node *array =
        call_runtime(builder, C_FUNCTION(new_multi_array_of, 0), IR_REF, state_before(builder),
                     NODES(emit_address(emitter, class), lengths));
    array->ref = (struct ref_type){class, .exact = true, .non_null = true};
    push(builder, array);
}
