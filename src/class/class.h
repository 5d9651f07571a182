// class.h: loaded classes, their fields and their methods.
//
// All of it lives in the defining loader's arena and never moves. A class is complete (field
// offsets, vtable, interface table, mirror) before any other thread can find it; linking only
// verifies it and checks its loader constraints.
#pragma once

#include "class/descriptor.h"

struct object;
struct thread;
union slot;

enum access_flag {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_SYNCHRONIZED = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_BRIDGE = 0x40,
    ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
    ACC_VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
};

// A piece of the class file, which stays in memory, big-endian. Empty when `data` is NULL.
struct bytes {
    const uint8_t *data;
    uint32_t length;
};

static inline uint16_t read_u2(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t read_u4(const uint8_t *at) {
    return (uint32_t)read_u2(at) << 16 | read_u2(at + 2);
}

struct attribute_walk {
    uint16_t name_index, left;
    struct bytes body;
};

static inline bool attribute_next(struct attribute_walk *walk) {
    if (!walk->left) return false;
    const uint8_t *at = walk->body.data + walk->body.length;
    *walk =
        (struct attribute_walk){read_u2(at), (uint16_t)(walk->left - 1), {at + 6, read_u4(at + 2)}};
    return true;
}

// `table` points at an attributes_count.
#define FOR_EACH_ATTRIBUTE(attribute, table)                                      \
    for (struct attribute_walk attribute = {0, read_u2(table), {(table) + 2, 0}}; \
         attribute_next(&attribute);)

static inline const uint8_t *attributes_end(const uint8_t *table) {
    const uint8_t *end = table + 2;
    FOR_EACH_ATTRIBUTE (attribute, table) end = attribute.body.data + attribute.body.length;
    return end;
}

// `table` may also be NULL. Returns the body of the first attribute called `name`.
struct class;
struct bytes attribute_find(const struct class *class, const uint8_t *table, const char *name);

enum field_trait {
    FIELD_STABLE = 1 << 0,
    FIELD_INJECTED = 1 << 1, // added by the VM, and hidden from Java code
    FIELD_REFERENT = 1 << 2, // Reference.referent, whose loads need the weak barrier
};

struct field {
    struct class *holder;
    const struct symbol *name;
    const struct symbol *descriptor;
    const uint8_t *attributes; // see attribute_find; NULL for an injected field
    uint32_t offset;           // in the instance or, if static, in the holder's mirror
    uint16_t access;
    uint8_t type;   // enum type
    uint8_t traits; // enum field_trait
};

// What a call of the method does.
enum method_kind {
    METHOD_BYTECODE,
    METHOD_NATIVE,
    METHOD_REPLACED, // by an agent: calls `replacement`, though frames of its own code may remain
    METHOD_ABSTRACT, // throws AbstractMethodError
    METHOD_CONFLICT, // several defaults were inherited: throws IncompatibleClassChangeError
    METHOD_INACCESSIBLE, // an interface call selected a method that is not public
    // The method-handle primitives, made on demand for each descriptor of basic types.
    METHOD_INVOKE_BASIC,
    METHOD_LINK_TO_STATIC,
    METHOD_LINK_TO_SPECIAL,
    METHOD_LINK_TO_VIRTUAL,
    METHOD_LINK_TO_INTERFACE,
};

enum method_trait {
    METHOD_FORCE_INLINE = 1 << 0,
    METHOD_DONT_INLINE = 1 << 1,
    METHOD_HIDDEN = 1 << 2, // left out of stack traces
    METHOD_CALLER_SENSITIVE = 1 << 3,
    METHOD_LAMBDA_FORM = 1 << 4, // @LambdaForm.Compiled
    METHOD_INTRINSIC_CANDIDATE = 1 << 5,
    METHOD_SCOPED = 1 << 6,
    METHOD_RESERVED_STACK = 1 << 7,
    METHOD_INJECTED_PROFILE = 1 << 8,
    METHOD_INJECTED = 1 << 9, // added by the VM, and hidden from reflection
};

enum { NO_VTABLE_INDEX = -1 };

// Runs a native method. `arguments` are the locals of the thread's top frame, so they are roots.
typedef union slot (*native_handler)(struct thread *thread, union slot *arguments);

struct method {
    // Where compiled callers jump: compiled code, or the bridge into the interpreter.
    const void *entry;
    struct compiled_code *compiled; // the JIT's; NULL while calls are interpreted
    union {
        struct prepared_method *prepared; // METHOD_BYTECODE: NULL until first needed
        struct native_binding *binding;   // METHOD_NATIVE: NULL until linked
    };
    struct class *holder;
    const struct symbol *name;
    const struct symbol *descriptor;
    // The original bytecode. As in the class file, the exception table follows it, and then the
    // Code attribute's own attributes.
    const uint8_t *code;
    const uint8_t *attributes;  // see attribute_find; NULL for a method that the VM made
    struct method *replacement; // see METHOD_REPLACED
    // A class's method: its place in the vtable, or NO_VTABLE_INDEX if it is never dispatched.
    // An interface's method: its place in `interface_entry.methods`, or NO_VTABLE_INDEX.
    int32_t vtable_index;
    uint16_t code_length;
    uint16_t max_stack;
    uint16_t max_locals;
    uint16_t argument_slots; // with the receiver
    uint16_t access;
    uint16_t traits;     // enum method_trait
    uint8_t kind;        // enum method_kind
    uint8_t result_type; // enum type
    bool overridden;     // some loaded class overrides it; set under the hierarchy lock
};

struct exception_handler {
    uint16_t start_bci, end_bci, handler_bci;
    uint16_t class_index; // 0 catches everything
};

static inline unsigned method_handler_count(const struct method *method) {
    return read_u2(method->code + method->code_length);
}

static inline struct exception_handler method_handler(const struct method *method, unsigned index) {
    const uint8_t *at = method->code + method->code_length + 2 + (size_t)index * 8;
    return (struct exception_handler){read_u2(at), read_u2(at + 2), read_u2(at + 4),
                                      read_u2(at + 6)};
}

// The Code attribute's own attributes; see attribute_find.
static inline const uint8_t *method_code_attributes(const struct method *method) {
    return method->code + method->code_length + 2 + (size_t)method_handler_count(method) * 8;
}

// Returns -1 if the class file does not say.
int method_line_number(const struct method *method, unsigned bci);
// Returns NULL if the class file does not say.
const struct symbol *class_source_file(const struct class *class);

enum class_state {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_INITIALIZED, // arrays and primitives start here
    CLASS_FAILED,
};

enum class_trait {
    CLASS_ARRAY = 1 << 0,
    CLASS_PRIMITIVE = 1 << 1,
    CLASS_HIDDEN = 1 << 2,
    CLASS_RECORD = 1 << 3,
    CLASS_FINALIZABLE = 1 << 4, // has a finalize method that does something
    CLASS_CLONEABLE = 1 << 5,
    CLASS_REFERENCE = 1 << 6,         // a java.lang.ref.Reference
    CLASS_MAGIC_ACCESSOR = 1 << 7,    // exempt from verification and access checks
    CLASS_DECLARES_DEFAULTS = 1 << 8, // an interface with an instance method that has a body
    CLASS_INHERITS_DEFAULTS = 1 << 9, // has such a superinterface
    CLASS_TRUSTED = 1 << 10,          // its format was not checked, and its code is not verified
};

enum { DISPLAY_SIZE = 8, NOT_IN_DISPLAY = DISPLAY_SIZE };

struct interface_entry {
    struct class *interface; // NULL in an empty slot
    // By the vtable_index of the interface's methods; none is NULL. Only a class that can have
    // instances has this array.
    struct method **methods;
};

struct class {
    // display[d] is the supertype whose display_depth is d, or NULL. Interfaces, arrays of them
    // and very deep classes have the depth NOT_IN_DISPLAY.
    struct class *display[DISPLAY_SIZE];
    // Every interface that the class implements (an interface counts itself), open-addressed
    // from `interface->type_id & interface_mask`, with at least one empty slot.
    struct interface_entry *interface_table;
    uint32_t interface_mask;
    uint32_t type_id;
    uint32_t instance_bytes; // aligned, with the header
    uint8_t display_depth;
    uint8_t state;        // enum class_state; stored with release
    uint8_t element_type; // enum type: of an array's elements, or of a primitive class itself
    uint8_t dimensions;
    uint16_t access;
    uint16_t modifiers; // Class.getModifiers: as declared in the source, for a nested class
    uint16_t traits;    // enum class_trait
    uint16_t major_version, minor_version;

    const struct symbol *name; // as in class files: java/lang/String, [I; `int` for a primitive
    struct object **mirror;    // a root slot that holds the java.lang.Class
    struct class *super;
    struct class *component;   // of an array; a primitive class for a primitive array
    struct class *array_class; // NULL until first needed
    struct loader *loader;
    struct class_group *group; // see loader.h
    struct class *next_in_group;
    struct package *package; // of the innermost element, for an array
    struct thread *initializing_thread;

    struct method **vtable;
    struct class **interfaces; // the declared ones
    struct field *fields;      // in class-file order, then the injected ones
    struct method *methods;    // in class-file order
    uint32_t vtable_length;
    uint16_t interface_count, method_count;
    uint32_t field_count;
    uint32_t static_bytes, static_reference_count; // in the mirror, after its own fields
    uint32_t file_bytes;
    uint16_t *method_index, *field_index; // hash tables, where there are many members
    struct instance_shape *shape;         // see field_layout.h
    struct class *nest_host;              // NULL until class_nest_host finds it
    const char *nest_error;               // why its claim to a nest was refused
    struct object **initialization_error; // a root; the cause of later NoClassDefFoundErrors

    struct constant_pool *constants;
    const uint8_t *attributes; // see attribute_find; NULL for arrays and primitives

    // Linked classes, for the JIT's assumptions; changed under the hierarchy lock.
    struct class *first_subclass, *next_sibling, *previous_sibling;
    // Of an interface: NULL, the one class that every implementor is or extends, or itself.
    struct class *implementor;

    // An agent that redefines a class makes a version of it, which holds the new methods and their
    // constants. It is no type: only those methods name it, as their holder.
    struct class *original;         // of a version
    struct class *newest_version;   // older ones follow through next_in_group
    struct bytes retransform_input; // the file that agents are to start from, if not its own
};

#define FOR_EACH_METHOD(each, class)                                                               \
    for (struct method *each = (class)->methods; each != (class)->methods + (class)->method_count; \
         each++)
#define FOR_EACH_FIELD(each, class)                                                            \
    for (struct field *each = (class)->fields; each != (class)->fields + (class)->field_count; \
         each++)
// Visits the entry of every interface that the class implements, in no order.
#define FOR_EACH_INTERFACE(each, class)                                      \
    for (struct interface_entry *each = (class)->interface_table;            \
         each <= (class)->interface_table + (class)->interface_mask; each++) \
        if (each->interface)

// Both are indexed by the type id in an object's header.
extern struct class **type_classes;
extern struct method ***type_vtables;

// The class that a running method belongs to, given its holder.
static inline struct class *class_original(const struct class *holder) {
    return holder->original ? holder->original : (struct class *)holder;
}

static inline bool class_is_interface(const struct class *class) {
    return class->access & ACC_INTERFACE;
}

static inline bool class_is_array(const struct class *class) {
    return class->traits & CLASS_ARRAY;
}

static inline bool class_is_primitive(const struct class *class) {
    return class->traits & CLASS_PRIMITIVE;
}

// The innermost element of an array, or any other class itself.
static inline const struct class *class_element(const struct class *class) {
    while (class->component) class = class->component;
    return class;
}

static inline bool class_is_initialized(const struct class *class) {
    return LOAD_ACQUIRE(&class->state) == CLASS_INITIALIZED;
}

static inline const struct interface_entry *class_find_interface(const struct class *class,
                                                                 const struct class *interface) {
    for (uint32_t at = interface->type_id;; at++) {
        const struct interface_entry *entry = &class->interface_table[at & class->interface_mask];
        if (LIKELY(entry->interface == interface)) return entry;
        if (!entry->interface) return NULL;
    }
}

bool class_is_subtype_slow(const struct class *class, const struct class *super);

static inline bool class_is_subtype(const struct class *class, const struct class *super) {
    if (LIKELY(super->display_depth < DISPLAY_SIZE))
        return class->display[super->display_depth] == super;
    if (class_is_interface(super)) return class_find_interface(class, super) != NULL;
    return class_is_subtype_slow(class, super);
}

// Whether a class of the kind that `new` accepts.
static inline bool class_is_concrete(const struct class *class) {
    return !(class->access & (ACC_INTERFACE | ACC_ABSTRACT));
}

// These return NULL when there is none, and neither throw nor reach a safepoint.
struct method *class_declared_method(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor);
// A NULL descriptor matches any, and finds injected fields too.
struct field *class_declared_field(const struct class *class, const struct symbol *name,
                                   const struct symbol *descriptor);
// Search superclasses and superinterfaces too, as JVMS 5.4.3 says.
struct method *class_find_method(const struct class *class, const struct symbol *name,
                                 const struct symbol *descriptor);
struct field *class_find_field(const struct class *class, const struct symbol *name,
                               const struct symbol *descriptor);
// What a virtual or interface call of `method` runs for a receiver of `class`. NULL if the class
// does not implement the method's interface.
struct method *class_select_method(const struct class *class, struct method *method);
// The same among superinterfaces only: the one most specific method that has a body, if there is
// one. If there are several, sets *conflict (which may be NULL).
struct method *class_find_interface_method(const struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor, bool *conflict);
// The signature-polymorphic method of MethodHandle or VarHandle that has this name.
struct method *class_polymorphic_method(const struct class *class, const struct symbol *name);

// Names as Java prints them (java.lang.String, [I, Foo/0x1234; 'void Foo.bar(int)' without the
// quotes), in malloc'ed memory.
char *class_external_name(const struct class *class);
char *method_external_name(const struct method *method);
// The same for a method that may not exist, and for the type at the start of a descriptor (int[]).
char *member_external_name(const struct class *class, const struct symbol *name,
                           const struct symbol *descriptor);
char *type_external_name(const char *descriptor);
// A malloc'ed copy of an internal name, with dots for slashes.
char *name_with_dots(const char *name);
// "class", "abstract class" or "interface".
const char *class_kind_name(const struct class *class);
// The message for a class that inherits several defaults of this method. Malloc'ed.
char *describe_conflict(const struct class *class, const struct method *conflict);
// "A is in module m of loader 'app'". Malloc'ed.
char *class_describe(const struct class *class);
char *class_describe_with_parent(const struct class *class);
// "A is in module m of loader 'app'; B is in ...", as HotSpot's errors end. Malloc'ed.
char *class_describe_pair(const struct class *first, const struct class *second);

// Zeroed memory that lives as long as the class and counts as Metaspace, but may pass its limit.
// Any thread may call it; it neither fails nor reaches a safepoint.
void *class_alloc(const struct class *class, size_t bytes);
// A copy in such memory; empty for empty.
struct bytes class_keep_bytes(const struct class *class, struct bytes bytes);
// A root slot that holds `object` for as long as the class lives.
struct object **class_add_root(const struct class *class, struct object *object);
