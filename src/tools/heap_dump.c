// An id in the file is an address: of an object, of a class's mirror, or of a name's symbol.

#include "tools/heap_dump.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "class/loader.h"
#include "heap/access.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/vm.h"
#include "tools/command.h"
#include "tools/heap_graph.h"
#include "tools/hprof_writer.h"

KNOWN_FIELD(mirror_signers, JAVA_LANG(Class), "signers");
KNOWN_FIELD(mirror_protection_domain, JAVA_LANG(Class), "protectionDomain");

enum record_tag { NAME = 0x01, LOAD_CLASS = 0x02, FRAME = 0x04, TRACE = 0x05, HEAP_END = 0x2c };
enum heap_tag { CLASS = 0x20, INSTANCE, OBJECT_ARRAY, PRIMITIVE_ARRAY };
enum { ID = HPROF_ID_BYTES, OBJECT_TYPE = 2, NATIVE_LINE = -3 };
// Each object names the trace of its allocation: all get the empty one. A thread's trace follows
// it.
enum { EMPTY_TRACE = 1 };

// A class's instance fields in the order that the file wants them: its own, then its super's.
struct instance_plan {
    const struct object *class_id;
    uint32_t value_bytes;
    VECTOR(const struct field *) fields;
};

struct dump {
    struct hprof_writer *out;
    VECTOR(const struct class *) classes;
    struct table written_names;
    struct table class_serials, thread_serials; // from 1
    struct table plans;                         // by class
    struct arena arena;
    uint64_t frame_count;
};

static uint32_t serial_in(const struct table *serials, const void *key) {
    return (uint32_t)(uintptr_t)table_get(serials, (uintptr_t)key);
}

static uint32_t add_serial(struct table *serials, const void *key) {
    table_put(serials, (uintptr_t)key, (void *)(serials->count + 1));
    return (uint32_t)serials->count;
}

static unsigned value_bytes(enum type type) {
    return type == TYPE_REFERENCE ? ID : 1U << type_size_log2(type);
}

// The file's primitive types are numbered as `newarray` numbers them.
static void put_type(struct hprof_writer *out, enum type type) {
    hprof_put(out, type == TYPE_REFERENCE ? OBJECT_TYPE : type, 1);
}

ALWAYS_INLINE void put_value(struct hprof_writer *out, const void *value, enum type type) {
    if (type == TYPE_REFERENCE) {
        hprof_put_id(out, ref_read(vm.ref_format, value));
        return;
    }
    switch (type_size_log2(type)) {
    case 0: hprof_put(out, *(const uint8_t *)value, 1); break;
    case 1: hprof_put(out, *(const uint16_t *)value, 2); break;
    case 2: hprof_put(out, *(const uint32_t *)value, 4); break;
    default: hprof_put(out, *(const uint64_t *)value, 8); break;
    }
}

// Names, classes and stacks

static void write_name(struct dump *dump, const struct symbol *name) {
    if (!name || table_put(&dump->written_names, (uintptr_t)name, dump)) return;
    hprof_begin_record(dump->out, NAME, ID + name->length);
    hprof_put_id(dump->out, name);
    hprof_put_bytes(dump->out, name->text, name->length);
}

static void gather_class(struct class *class, void *argument) {
    struct dump *dump = argument;
    if (!class_is_primitive(class)) VECTOR_PUSH(&dump->classes, class);
}

static void declare_class(struct dump *dump, const struct class *class) {
    write_name(dump, class->name);
    FOR_EACH_FIELD (field, class) write_name(dump, field->name);
    hprof_begin_record(dump->out, LOAD_CLASS, 4 + ID + 4 + ID);
    hprof_put(dump->out, add_serial(&dump->class_serials, class), 4);
    hprof_put_id(dump->out, class_mirror(class));
    hprof_put(dump->out, EMPTY_TRACE, 4);
    hprof_put_id(dump->out, class->name);
}

static void write_frame(struct dump *dump, const struct method *method, int bci) {
    const struct symbol *names[] = {method->name, method->descriptor,
                                    class_source_file(method->holder) ?: SYMBOL("Unknown Source")};
    for (size_t i = 0; i < COUNT_OF(names); i++) write_name(dump, names[i]);
    hprof_begin_record(dump->out, FRAME, ID + COUNT_OF(names) * ID + 4 + 4);
    hprof_put(dump->out, ++dump->frame_count, ID);
    for (size_t i = 0; i < COUNT_OF(names); i++) hprof_put_id(dump->out, names[i]);
    hprof_put(dump->out, serial_in(&dump->class_serials, class_original(method->holder)), 4);
    hprof_put(dump->out, bci == NATIVE_BCI ? NATIVE_LINE : method_line_number(method, bci), 4);
}

// Lists the frames written since there were `earlier_frames`. Thread 0 is none.
static void write_trace(struct dump *dump, uint32_t thread_serial, uint64_t earlier_frames) {
    uint64_t depth = dump->frame_count - earlier_frames;
    hprof_begin_record(dump->out, TRACE, 4 + 4 + 4 + depth * ID);
    hprof_put(dump->out, EMPTY_TRACE + thread_serial, 4);
    hprof_put(dump->out, thread_serial, 4);
    hprof_put(dump->out, depth, 4);
    for (uint64_t i = 1; i <= depth; i++) hprof_put(dump->out, earlier_frames + i, ID);
}

static void write_stacks(struct dump *dump) {
    write_trace(dump, 0, dump->frame_count);
    FOR_EACH_THREAD(thread) {
        if (!thread->java_thread) continue;
        uint64_t earlier_frames = dump->frame_count;
        for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);)
            write_frame(dump, walk.method, walk.bci);
        write_trace(dump, add_serial(&dump->thread_serials, thread), earlier_frames);
    }
}

// The heap

static bool is_listed(const struct field *field, bool statics) {
    return !(field->traits & FIELD_INJECTED) && !!(field->access & ACC_STATIC) == statics;
}

static const struct instance_plan *plan_of(struct dump *dump, const struct class *class) {
    struct instance_plan *plan = table_get(&dump->plans, (uintptr_t) class);
    if (LIKELY(plan)) return plan;
    plan = ARENA_NEW(&dump->arena, struct instance_plan, 1);
    plan->class_id = class_mirror(class);
    for (const struct class *holder = class; holder; holder = holder->super) {
        FOR_EACH_FIELD (field, holder) {
            if (!is_listed(field, false)) continue;
            ARENA_PUSH(&dump->arena, &plan->fields, field);
            plan->value_bytes += value_bytes(field->type);
        }
    }
    table_put(&dump->plans, (uintptr_t) class, plan);
    return plan;
}

// Statics come with their values.
static size_t field_list_bytes(const struct class *class, bool statics) {
    size_t bytes = 2;
    FOR_EACH_FIELD (field, class) {
        if (is_listed(field, statics)) bytes += ID + 1 + (statics ? value_bytes(field->type) : 0);
    }
    return bytes;
}

static void put_field_list(struct hprof_writer *out, const struct class *class, bool statics) {
    unsigned count = 0;
    FOR_EACH_FIELD (field, class) count += is_listed(field, statics);
    hprof_put(out, count, 2);
    FOR_EACH_FIELD (field, class) {
        if (!is_listed(field, statics)) continue;
        hprof_put_id(out, field->name);
        put_type(out, field->type);
        if (statics) put_value(out, object_field(class_mirror(class), field->offset), field->type);
    }
}

static void write_class(struct dump *dump, const struct class *class) {
    struct hprof_writer *out = dump->out;
    struct object *mirror = class_mirror(class);
    const struct object *related[] = {
        class->super ? class_mirror(class->super) : NULL,
        loader_object(class->loader),
        ref_field(mirror, mirror_signers()),
        ref_field(mirror, mirror_protection_domain()),
        NULL, // two are reserved
        NULL,
    };
    hprof_begin_heap_record(out, CLASS,
                            ID + 4 + COUNT_OF(related) * ID + 4 + 2 +
                                field_list_bytes(class, true) + field_list_bytes(class, false));
    hprof_put_id(out, mirror);
    hprof_put(out, EMPTY_TRACE, 4);
    for (size_t i = 0; i < COUNT_OF(related); i++) hprof_put_id(out, related[i]);
    hprof_put(out, plan_of(dump, class)->value_bytes, 4);
    hprof_put(out, 0, 2); // constants
    put_field_list(out, class, true);
    put_field_list(out, class, false);
}

static void write_instance(struct dump *dump, const struct object *object,
                           const struct class *class) {
    struct hprof_writer *out = dump->out;
    const struct instance_plan *plan = plan_of(dump, class);
    hprof_begin_heap_record(out, INSTANCE, ID + 4 + ID + 4 + plan->value_bytes);
    hprof_put_id(out, object);
    hprof_put(out, EMPTY_TRACE, 4);
    hprof_put_id(out, plan->class_id);
    hprof_put(out, plan->value_bytes, 4);
    for (uint32_t i = 0; i < plan->fields.count; i++) {
        const struct field *field = plan->fields.items[i];
        put_value(out, object_field(object, field->offset), field->type);
    }
}

static void write_array(struct hprof_writer *out, const struct object *array,
                        const struct class *class) {
    enum type type = class->element_type;
    bool of_objects = type == TYPE_REFERENCE;
    size_t head_bytes = ID + 4 + 4 + (of_objects ? ID : 1);
    size_t length = array_length(array);
    if (UNLIKELY(1 + head_bytes + length * value_bytes(type) > UINT32_MAX)) {
        length = (UINT32_MAX - 1 - head_bytes) / value_bytes(type);
        LOG_WARNING(&vm.log, HEAPDUMP, "An HPROF record holds 4 GB: cutting a %s to %zu elements",
                    class->name->text, length);
    }
    hprof_begin_heap_record(out, of_objects ? OBJECT_ARRAY : PRIMITIVE_ARRAY,
                            head_bytes + length * value_bytes(type));
    hprof_put_id(out, array);
    hprof_put(out, EMPTY_TRACE, 4);
    hprof_put(out, length, 4);
    if (of_objects)
        hprof_put_id(out, class_mirror(class));
    else
        put_type(out, type);

    const char *elements = array_elements(array);
    size_t stride = of_objects ? vm.ref_format.bytes : value_bytes(type);
    if (stride == 1)
        hprof_put_bytes(out, elements, length);
    else
        for (size_t i = 0; i < length; i++) put_value(out, elements + i * stride, type);
}

static void write_object(struct object *object, void *argument) {
    struct dump *dump = argument;
    if (dump->out->error) return;
    const struct class *class = class_of(object);
    if (class_is_array(class))
        write_array(dump->out, object, class);
    else if (class != core_classes.class || !serial_in(&dump->class_serials, mirror_class(object)))
        write_instance(dump, object, class);
}

static void write_root(const struct graph_root *root, void *argument) {
    enum {
        UNKNOWN = 0xff,
        JNI_GLOBAL = 1,
        JNI_LOCAL,
        JAVA_FRAME,
        STICKY_CLASS = 5,
        MONITOR = 7,
        THREAD
    };
    struct dump *dump = argument;
    uint64_t thread = serial_in(&dump->thread_serials, root->thread);
    uint8_t tag = UNKNOWN;
    uint64_t detail = thread << 32; // with a frame or a trace, as two 4-byte numbers
    switch (root->thread && !thread ? ROOT_CONSTANT : root->source) {
    case ROOT_GLOBAL: tag = JNI_GLOBAL; break;
    case ROOT_JNI_LOCAL: tag = JNI_LOCAL, detail |= UINT32_MAX; break;
    case ROOT_FRAME: tag = JAVA_FRAME, detail |= root->depth; break;
    case ROOT_THREAD: tag = THREAD, detail |= EMPTY_TRACE + thread; break;
    case ROOT_MONITOR: tag = MONITOR; break;
    case ROOT_CLASS:
        if (serial_in(&dump->class_serials, mirror_class(root->object))) tag = STICKY_CLASS;
        break;
    case ROOT_CONSTANT: break;
    }
    bool has_detail = tag != UNKNOWN && tag != STICKY_CLASS && tag != MONITOR;
    hprof_begin_heap_record(dump->out, tag, ID + (has_detail ? 8 : 0));
    hprof_put_id(dump->out, root->object);
    if (has_detail) hprof_put(dump->out, detail, 8);
}

static void write_dump(struct thread *thread, struct hprof_writer *out, bool collect_first) {
    struct dump dump = {.out = out};
    graph_stop_world(thread, collect_first, GC_CAUSE_HEAP_DUMP);
    classes_for_each(gather_class, &dump);
    for (uint32_t i = 0; i < dump.classes.count; i++) declare_class(&dump, dump.classes.items[i]);
    write_stacks(&dump);
    for (uint32_t i = 0; i < dump.classes.count; i++) write_class(&dump, dump.classes.items[i]);
    heap_for_each_object(&thread->mutator, write_object, &dump);
    graph_for_each_root(write_root, &dump);
    world_resume(thread);
    hprof_begin_record(out, HEAP_END, 0);

    VECTOR_FREE(&dump.classes);
    table_free(&dump.written_names);
    table_free(&dump.class_serials);
    table_free(&dump.thread_serials);
    table_free(&dump.plans);
    arena_free(&dump.arena);
}

// Replacing a file, rather than writing over it, is what keeps the dump private.
static int create_file(struct heap_dump_request request) {
    struct stat status;
    if (request.overwrite && lstat(request.path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(request.path);
    return open(request.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

bool heap_dump(struct thread *thread, struct heap_dump_request request, struct text *outcome) {
    int64_t start_ns = os_monotonic_ns();
    int file = create_file(request);
    if (file < 0) {
        text_printf(outcome, "Unable to create %s: %m", request.path);
        return false;
    }
    struct hprof_writer *out = hprof_open(file, request.compression_level);
    write_dump(thread, out, request.collect_first);
    struct stat status;
    if ((errno = hprof_close(out)) || stat(request.path, &status) != 0) {
        text_printf(outcome, "Unable to write %s: %m", request.path);
        unlink(request.path);
        return false;
    }
    text_printf(outcome, "Heap dump file created [%zu bytes in %.3f secs]", (size_t)status.st_size,
                (double)(os_monotonic_ns() - start_ns) / NS_PER_SECOND);
    return true;
}

COMMAND(dump_heap, "GC.heap_dump", "Write the heap to a file in HPROF format.",
        .impact = "High: stops the program to walk the heap.",
        .options = COMMAND_OPTIONS(
            {"filename", "The file to create.", OPTION_STRING, .positional = true,
             .mandatory = true},
            {"-all", "Do not collect first.", OPTION_BOOLEAN, .default_value = "false"},
            {"-gz", "Compress at this gzip level, from 1 to 9.", OPTION_INT, .default_value = "0"},
            {"-overwrite", "Replace the file if it exists.", OPTION_BOOLEAN,
             .default_value = "false"})) {
    int64_t level = command_integer(call, "-gz");
    if (level < 0 || level > 9) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException),
                  "The compression level must be from 1 to 9");
        return;
    }
    struct heap_dump_request request = {command_string(call, "filename"),
                                        !command_boolean(call, "-all"),
                                        command_boolean(call, "-overwrite"), (int)level};
    text_printf(call->out, "Dumping heap to %s ...\n", request.path);
    heap_dump(thread, request, call->out);
    text_append_char(call->out, '\n');
}
