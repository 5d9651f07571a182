// class_writer.h: writing the class file of a small final class whose methods have no branches.
//
// Members are written in any order. Names are internal, and all text is modified UTF-8.
#pragma once

#include "base/text.h"
#include "class/bytecode.h"
#include "runtime/classes.h"

struct class_writer {
    const char *name; // pass this very pointer to name the class in its own code
    struct text constants, fields, methods, code;
    unsigned constant_count, field_count, method_count;
    unsigned this_index;
};

void class_writer_free(struct class_writer *writer);
#define AUTO_CLASS_WRITER __attribute__((cleanup(class_writer_free))) struct class_writer

// The descriptor of a type, malloc'ed.
char *class_descriptor(const struct class *class);

void write_field(struct class_writer *writer, unsigned access, const char *name,
                 const char *descriptor);
// The method's body is the instructions written since the last method. `slots` bounds both its
// locals and its operands.
void write_method(struct class_writer *writer, unsigned access, const char *name,
                  const char *descriptor, unsigned slots);

void write_opcode(struct class_writer *writer, enum opcode opcode);
// `opcode` is OP_ILOAD, OP_ISTORE or OP_IRETURN, and becomes the one for `type`. A return ignores
// `local`.
void write_typed(struct class_writer *writer, enum opcode opcode, enum type type, unsigned local);
// new and checkcast.
void write_class_use(struct class_writer *writer, enum opcode opcode, const char *class_name);
// A field access or a call, on a class that is not an interface.
void write_member_use(struct class_writer *writer, enum opcode opcode, const char *class_name,
                      const char *name, const char *descriptor);
void write_call(struct class_writer *writer, enum opcode opcode, const struct class *named,
                const struct method *method);

// Defines and initializes it as a hidden class beside `host`, in its nest. It is not verified: the
// writer's caller vouches for the code. `interface` may be NULL.
struct class *define_written_class(struct thread *thread, struct class_writer *writer,
                                   struct class *host, const struct class *interface);
