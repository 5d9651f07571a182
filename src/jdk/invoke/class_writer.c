#include "jdk/invoke/class_writer.h"

#include <string.h>

#include "class/constant_pool.h"
#include "runtime/access.h"
#include "runtime/mirror.h"

enum { CLASS_FILE_VERSION = 61 };

void class_writer_free(struct class_writer *writer) {
    text_free(&writer->constants);
    text_free(&writer->fields);
    text_free(&writer->methods);
    text_free(&writer->code);
}

char *class_descriptor(const struct class *class) {
    static const char letters[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = 'Z', [TYPE_CHAR] = 'C', [TYPE_FLOAT] = 'F',
        [TYPE_DOUBLE] = 'D',  [TYPE_BYTE] = 'B', [TYPE_SHORT] = 'S',
        [TYPE_INT] = 'I',     [TYPE_LONG] = 'J', [TYPE_VOID] = 'V',
    };
    if (class_is_primitive(class)) return xformat("%c", letters[class->element_type]);
    return xformat(class_is_array(class) ? "%s" : "L%s;", class->name->text);
}

static void put_u1(struct text *out, size_t value) {
    text_append_char(out, (char)value);
}

static void put_u2(struct text *out, size_t value) {
    put_u1(out, value >> 8);
    put_u1(out, value);
}

static void put_u4(struct text *out, size_t value) {
    put_u2(out, value >> 16);
    put_u2(out, value);
}

static void put_all(struct text *out, const struct text *part) {
    text_append_bytes(out, text_string(part), part->length);
}

// These return the new constant's index. The classes are too small for sharing to matter.

static unsigned add_text(struct class_writer *writer, const char *text) {
    put_u1(&writer->constants, CONSTANT_UTF8);
    put_u2(&writer->constants, strlen(text));
    text_append(&writer->constants, text);
    return ++writer->constant_count;
}

static unsigned add_class(struct class_writer *writer, const char *name) {
    unsigned text = add_text(writer, name);
    put_u1(&writer->constants, CONSTANT_CLASS);
    put_u2(&writer->constants, text);
    return ++writer->constant_count;
}

// A hidden class can name itself only through its this_class entry, so there is just one.
static unsigned class_index(struct class_writer *writer, const char *name) {
    if (name != writer->name) return add_class(writer, name);
    if (!writer->this_index) writer->this_index = add_class(writer, name);
    return writer->this_index;
}

static unsigned add_pair(struct class_writer *writer, enum constant_tag tag, unsigned first,
                         unsigned second) {
    put_u1(&writer->constants, tag);
    put_u2(&writer->constants, first);
    put_u2(&writer->constants, second);
    return ++writer->constant_count;
}

static void write_reference(struct class_writer *writer, enum opcode opcode, enum constant_tag tag,
                            const char *class_name, const char *name, const char *descriptor) {
    unsigned class = class_index(writer, class_name), name_index = add_text(writer, name);
    unsigned member =
        add_pair(writer, CONSTANT_NAME_AND_TYPE, name_index, add_text(writer, descriptor));
    write_opcode(writer, opcode);
    put_u2(&writer->code, add_pair(writer, tag, class, member));
}

static void put_member(struct class_writer *writer, struct text *out, unsigned access,
                       const char *name, const char *descriptor, unsigned attribute_count) {
    put_u2(out, access);
    put_u2(out, add_text(writer, name));
    put_u2(out, add_text(writer, descriptor));
    put_u2(out, attribute_count);
}

void write_field(struct class_writer *writer, unsigned access, const char *name,
                 const char *descriptor) {
    put_member(writer, &writer->fields, access, name, descriptor, 0);
    writer->field_count++;
}

void write_method(struct class_writer *writer, unsigned access, const char *name,
                  const char *descriptor, unsigned slots) {
    enum { BYTES_AROUND_CODE = 12 };
    struct text *out = &writer->methods;
    put_member(writer, out, access, name, descriptor, 1);
    put_u2(out, add_text(writer, "Code"));
    put_u4(out, BYTES_AROUND_CODE + writer->code.length);
    put_u2(out, slots);
    put_u2(out, slots);
    put_u4(out, writer->code.length);
    put_all(out, &writer->code);
    put_u4(out, 0); // no handlers, no attributes
    text_truncate(&writer->code, 0);
    writer->method_count++;
}

void write_opcode(struct class_writer *writer, enum opcode opcode) {
    put_u1(&writer->code, opcode);
}

void write_typed(struct class_writer *writer, enum opcode opcode, enum type type, unsigned local) {
    static const uint8_t steps_from_int[TYPE_LIMIT] = {[TYPE_LONG] = 1,
                                                       [TYPE_FLOAT] = 2,
                                                       [TYPE_DOUBLE] = 3,
                                                       [TYPE_REFERENCE] = 4,
                                                       [TYPE_VOID] = 5};
    ASSERT(local <= UINT8_MAX, "a written method has no wide instructions");
    write_opcode(writer, opcode + steps_from_int[type]);
    if (opcode != OP_IRETURN) put_u1(&writer->code, local);
}

void write_class_use(struct class_writer *writer, enum opcode opcode, const char *class_name) {
    write_opcode(writer, opcode);
    put_u2(&writer->code, class_index(writer, class_name));
}

void write_member_use(struct class_writer *writer, enum opcode opcode, const char *class_name,
                      const char *name, const char *descriptor) {
    enum constant_tag tag = opcode_has(opcode, OPCODE_INVOKES) ? CONSTANT_METHOD : CONSTANT_FIELD;
    write_reference(writer, opcode, tag, class_name, name, descriptor);
}

void write_call(struct class_writer *writer, enum opcode opcode, const struct class *named,
                const struct method *method) {
    write_reference(writer, opcode,
                    class_is_interface(named) ? CONSTANT_INTERFACE_METHOD : CONSTANT_METHOD,
                    named->name->text, method->name->text, method->descriptor->text);
    if (opcode == OP_INVOKEINTERFACE) put_u2(&writer->code, (size_t)method->argument_slots << 8);
}

static void write_file(struct class_writer *writer, const struct class *interface,
                       struct text *out) {
    unsigned this_index = class_index(writer, writer->name);
    unsigned super_index = add_class(writer, "java/lang/Object");
    unsigned interface_index = interface ? add_class(writer, interface->name->text) : 0;
    put_u4(out, 0xcafebabe);
    put_u4(out, CLASS_FILE_VERSION);
    put_u2(out, writer->constant_count + 1);
    put_all(out, &writer->constants);
    put_u2(out, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC);
    put_u2(out, this_index);
    put_u2(out, super_index);
    put_u2(out, interface != NULL);
    if (interface) put_u2(out, interface_index);
    put_u2(out, writer->field_count);
    put_all(out, &writer->fields);
    put_u2(out, writer->method_count);
    put_all(out, &writer->methods);
    put_u2(out, 0);
}

struct class *define_written_class(struct thread *thread, struct class_writer *writer,
                                   struct class *host, const struct class *interface) {
    HANDLE_SCOPE(thread);
    AUTO_TEXT file = {0};
    write_file(writer, interface, &file);
    struct class_definition definition = {
        .loader = host->loader,
        .name = writer->name,
        .bytes = (const uint8_t *)file.bytes,
        .length = file.length,
        .source = host->name->text,
        .protection_domain = handle_new(thread, class_protection_domain(host)),
        .hidden = true,
        .strong = true,
        .privileged = true,
    };
    definition.nest_host = class_nest_host(thread, host);
    struct class *class = definition.nest_host ? class_define(thread, &definition) : NULL;
    if (!class) return NULL;
    class->traits |= CLASS_TRUSTED;
    return class_initialize(thread, class) ? class : NULL;
}
