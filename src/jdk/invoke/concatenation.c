// concatenation.c: string concatenation, with the same calls of StringConcatHelper that the
// library's method handles make: measure every part, allocate once, and fill from the end.
//
// Sites of the same shape share a class. A site's constant text is in the final fields of an
// instance, which is the call's appendix, so compiled code still sees constants.
#include <string.h>

#include "base/os.h"
#include "base/table.h"
#include "jdk/invoke/class_writer.h"
#include "jdk/invoke/direct_link.h"
#include "jdk/invoke/method_type.h"
#include "runtime/known.h"
#include "runtime/string.h"

#define HELPER "java/lang/StringConcatHelper"
#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"

KNOWN_CLASS(helper_class, HELPER);

enum { RECIPE_ARGUMENT = 1, RECIPE_CONSTANT = 2, MAX_PARTS = 100 };

// A shape has a letter for each part: the descriptor of a primitive argument, or one of these.
enum { PART_TEXT = '"', PART_STRING = 's', PART_OBJECT = 'o' };

static bool is_converted_first(char part) {
    return part == PART_STRING || part == PART_OBJECT || part == 'F' || part == 'D';
}

static const char *parameter_of(char part) {
    switch (part) {
    case PART_STRING: return STRING;
    case PART_OBJECT: return OBJECT;
    case 'Z': return "Z";
    case 'C': return "C";
    case 'J': return "J";
    case 'F': return "F";
    case 'D': return "D";
    default: return "I";
    }
}

// The type in which the helper takes the part.
static const char *helper_type_of(char part) {
    return part == PART_TEXT || is_converted_first(part) ? STRING : parameter_of(part);
}

struct shape_writer {
    struct class_writer *writer;
    const char *shape;
    unsigned locals[MAX_PARTS], appendix;
};

static void write_part(const struct shape_writer *at, size_t part) {
    if (at->shape[part] != PART_TEXT) {
        write_typed(at->writer, OP_ILOAD, type_of_descriptor(*helper_type_of(at->shape[part])),
                    at->locals[part]);
        return;
    }
    AUTO_FREE char *field = xformat("text%zu", part);
    write_typed(at->writer, OP_ILOAD, TYPE_REFERENCE, at->appendix);
    write_member_use(at->writer, OP_GETFIELD, at->writer->name, field, STRING);
}

// Replaces the argument with its string.
static void write_conversion(const struct shape_writer *at, size_t part) {
    const char *parameter = parameter_of(at->shape[part]);
    bool is_reference = *parameter == 'L';
    AUTO_FREE char *descriptor = xformat("(%s)" STRING, is_reference ? OBJECT : parameter);
    write_typed(at->writer, OP_ILOAD, type_of_descriptor(*parameter), at->locals[part]);
    write_member_use(at->writer, OP_INVOKESTATIC, is_reference ? HELPER : "java/lang/String",
                     is_reference ? "stringOf" : "valueOf", descriptor);
    write_typed(at->writer, OP_ISTORE, TYPE_REFERENCE, at->locals[part]);
}

static void write_step(const struct shape_writer *at, size_t part, const char *method,
                       const char *before) {
    AUTO_FREE char *descriptor = xformat("(%s%s)J", before, helper_type_of(at->shape[part]));
    write_part(at, part);
    write_member_use(at->writer, OP_INVOKESTATIC, HELPER, method, descriptor);
}

static void write_shape(struct class_writer *writer, const char *shape) {
    struct shape_writer at = {.writer = writer, .shape = shape};
    size_t count = strlen(shape);
    AUTO_TEXT descriptor = {0};
    text_append_char(&descriptor, '(');
    for (size_t i = 0; i < count; i++) {
        if (shape[i] == PART_TEXT) {
            AUTO_FREE char *field = xformat("text%zu", i);
            write_field(writer, ACC_PRIVATE | ACC_FINAL, field, STRING);
            continue;
        }
        text_append(&descriptor, parameter_of(shape[i]));
        at.locals[i] = at.appendix;
        at.appendix += type_slots(type_of_descriptor(*parameter_of(shape[i])));
        if (is_converted_first(shape[i])) write_conversion(&at, i);
    }
    text_append(&descriptor, OBJECT ")" STRING);
    unsigned buffer = at.appendix + 1;

    // One long holds the coder and the length, and then the coder and the index.
    write_member_use(writer, OP_INVOKESTATIC, HELPER, "initialCoder", "()J");
    for (size_t i = 0; i < count; i++) write_step(&at, i, "mix", "J");
    write_opcode(writer, OP_DUP2);
    write_member_use(writer, OP_INVOKESTATIC, HELPER, "newArray", "(J)[B");
    write_typed(writer, OP_ISTORE, TYPE_REFERENCE, buffer);
    for (size_t i = count; i-- > 0;) {
        write_typed(writer, OP_ILOAD, TYPE_REFERENCE, buffer);
        write_step(&at, i, "prepend", "J[B");
    }
    write_typed(writer, OP_ILOAD, TYPE_REFERENCE, buffer);
    write_opcode(writer, OP_DUP_X2);
    write_opcode(writer, OP_POP);
    write_member_use(writer, OP_INVOKESTATIC, HELPER, "newString", "([BJ)" STRING);
    write_opcode(writer, OP_ARETURN);
    enum { OPERAND_SLOTS = 5 };
    write_method(writer, ACC_STATIC, "concat", text_string(&descriptor),
                 MAX(buffer + 1, OPERAND_SLOTS));
}

// Threads that race each define a class, and either will do.
static struct class *class_of_shape(struct thread *thread, const char *shape) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct table classes;
    uintptr_t key = (uintptr_t)symbol_from(shape);
    pthread_mutex_lock(&lock);
    struct class *class = table_get(&classes, key);
    pthread_mutex_unlock(&lock);
    if (class) return class;

    struct class *helper = helper_class(thread);
    AUTO_CLASS_WRITER writer = {.name = "java/lang/String$$Concat"};
    write_shape(&writer, shape);
    class = helper ? define_written_class(thread, &writer, helper, NULL) : NULL;
    LOCK_SCOPE(&lock);
    if (class) table_put(&classes, key, class);
    return class;
}

static char part_of(const struct class *class) {
    if (!class_is_primitive(class)) return class == core_classes.string ? PART_STRING : PART_OBJECT;
    AUTO_FREE char *descriptor = class_descriptor(class);
    return *parameter_of(*descriptor);
}

struct recipe {
    char shape[MAX_PARTS + 1];
    struct text texts; // of the PART_TEXT parts, each ending in a NUL
};

static const struct symbol *string_argument(const struct dynamic_call *call, unsigned number) {
    if (number >= call->arguments.count) return NULL;
    unsigned index = index_list_at(call->arguments, number);
    return constant_tag(call->from, index) == CONSTANT_STRING ? constant_symbol(call->from, index)
                                                              : NULL;
}

static bool read_recipe(const struct dynamic_call *call, const struct signature *signature,
                        struct recipe *recipe) {
    const struct symbol *pattern = string_argument(call, 0);
    if (!pattern) return false;
    unsigned parts = 0, arguments = 0, constants = 1;
    bool in_text = false;
    for (const char *at = pattern->text; *at; at++) {
        if (parts == MAX_PARTS) return false;
        if (*at == RECIPE_ARGUMENT) {
            if (arguments == signature->count) return false;
            if (in_text) text_append_char(&recipe->texts, '\0');
            in_text = false;
            recipe->shape[parts++] = part_of(signature->parameters[arguments++]);
            continue;
        }
        if (!in_text) recipe->shape[parts++] = PART_TEXT;
        in_text = true;
        const struct symbol *constant =
            *at == RECIPE_CONSTANT ? string_argument(call, constants++) : NULL;
        if (*at == RECIPE_CONSTANT && !constant) return false;
        text_append_bytes(&recipe->texts, constant ? constant->text : at,
                          constant ? constant->length : 1);
    }
    return arguments == signature->count && constants == call->arguments.count;
}

static struct object *new_texts(struct thread *thread, struct class *class, const char *texts) {
    HANDLE_SCOPE(thread);
    struct handle *instance = handle_new(thread, new_instance(thread, class));
    for (unsigned i = 0; i < class->field_count && !thread->exception;
         i++, texts += strlen(texts) + 1) {
        struct object *text = string_from(thread, texts);
        set_ref_field(instance->object, class->fields[i].offset, text);
    }
    return thread->exception ? NULL : instance->object;
}

bool link_concatenation(struct thread *thread, const struct dynamic_call *call,
                        struct call_target *target) {
    struct signature signature;
    struct recipe recipe = {0};
    struct class *class = NULL;
    if (resolve_signature(thread, call->from, call->site.descriptor, &signature) &&
        signature.result == core_classes.string && read_recipe(call, &signature, &recipe))
        class = class_of_shape(thread, recipe.shape);
    struct object *texts = class ? new_texts(thread, class, text_string(&recipe.texts)) : NULL;
    text_free(&recipe.texts);
    if (!texts) return false;
    *target = (struct call_target){.method = &class->methods[0],
                                   .appendix = class_add_root(call->from, texts),
                                   .dispatch = DISPATCH_STATIC};
    return true;
}
