// backtrace.c: recording stack traces, which most programs never read.
//
// Recording is one walk and one allocation: Throwable.backtrace is a long[] with a word per frame,
// and names and line numbers are looked up only on demand. If a frame's class could be unloaded,
// the backtrace is instead an Object[] of that long[] followed by mirrors that keep it alive.
#include "runtime/backtrace.h"

#include <string.h>

#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/vm.h"

KNOWN_FIELD(throwable_backtrace, "java/lang/Throwable", "backtrace");
KNOWN_FIELD(throwable_depth, "java/lang/Throwable", "depth");

// A frame's word is its method's 47-bit address above a 16-bit bci.
enum { BCI_BITS = 16, PACKED_NATIVE_BCI = (uint16_t)NATIVE_BCI };
// In the first word: the exception arose in a frame that was left out.
#define TOP_WAS_HIDDEN ((uint64_t)1 << 63)

enum { BUFFERED_FRAMES = 1024 };

static uint64_t pack_frame(const struct method *method, int bci) {
    return (uintptr_t)method << BCI_BITS | (uint16_t)bci;
}

static struct method *packed_method(uint64_t word) {
    return (struct method *)((word & ~TOP_WAS_HIDDEN) >> BCI_BITS);
}

static int packed_bci(uint64_t word) {
    return (uint16_t)word == PACKED_NATIVE_BCI ? NATIVE_BCI : (uint16_t)word;
}

bool method_is_hidden(const struct method *method) {
    return (method->traits & METHOD_HIDDEN) && !vm.flags.ShowHiddenFrames;
}

bool class_is_accessor(const struct class *class, const struct symbol *base) {
    for (; class && (class->traits & CLASS_MAGIC_ACCESSOR); class = class->super)
        if (class->name == base && class->loader == boot_loader) return true;
    return false;
}

bool method_forwards_call(const struct method *method) {
    return (method->traits & METHOD_LAMBDA_FORM) ||
           (method->name == SYMBOL("invoke") &&
            method->holder->name == SYMBOL("java/lang/reflect/Method")) ||
           class_is_accessor(method->holder, SYMBOL("jdk/internal/reflect/MethodAccessorImpl"));
}

// Steps past the frames that run a method called `name` of the throwable.
static bool skip_own_frames(struct stack_walk *walk, const struct class *throwable,
                            const struct symbol *name) {
    while (walk->method->name == name &&
           class_is_subtype(throwable, class_original(walk->method->holder)))
        if (!stack_walk_next(walk)) return false;
    return true;
}

// Counts the visible frames up to `limit`, and stores as many as fit in `words`.
static uint32_t record_frames(const struct thread *thread, const struct class *throwable,
                              uint32_t limit, uint64_t *words, uint32_t capacity) {
    struct stack_walk walk = stack_walk_start(thread);
    if (!limit || !stack_walk_next(&walk) ||
        !skip_own_frames(&walk, throwable, SYMBOL("fillInStackTrace")) ||
        !skip_own_frames(&walk, throwable, SYMBOL("<init>")))
        return 0;

    bool top_is_hidden = method_is_hidden(walk.method);
    uint32_t count = 0;
    do {
        if (method_is_hidden(walk.method)) continue;
        if (count < capacity) words[count] = pack_frame(walk.method, walk.bci);
        count++;
    } while (count < limit && stack_walk_next(&walk));
    if (count && top_is_hidden) words[0] |= TOP_WAS_HIDDEN;
    return count;
}

// Counts the mirrors that keep the frames' classes alive, and stores them if there is a `holder`.
static int32_t keep_classes(const uint64_t *words, uint32_t count, struct object *holder) {
    int32_t kept = 0;
    const struct class_group *previous = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const struct class *class = packed_method(words[i])->holder;
        if (class->group == previous || !class_can_unload(class)) continue;
        previous = class->group;
        kept++;
        if (holder) set_ref_element(holder, kept, class_mirror(class));
    }
    return kept;
}

static struct object *new_holder(struct thread *thread, struct object *words, int32_t mirrors) {
    HANDLE_SCOPE(thread);
    struct handle *kept_words = handle_new(thread, words);
    struct object *holder = new_array_of(thread, core_classes.object, 1 + mirrors);
    if (holder) set_ref_element(holder, 0, deref(kept_words));
    return holder;
}

static struct object *words_of(struct object *backtrace) {
    bool has_holder = class_of(backtrace)->element_type == TYPE_REFERENCE;
    return has_holder ? ref_element(backtrace, 0) : backtrace;
}

static void set_backtrace(struct object *throwable, struct object *backtrace, uint32_t depth) {
    set_ref_field(throwable, throwable_backtrace(), backtrace);
    FIELD(int32_t, throwable, throwable_depth()) = (int32_t)depth;
}

static uint32_t depth_limit(void) {
    if (!vm.flags.StackTraceInThrowable) return 0;
    return vm.flags.MaxJavaStackTraceDepth ? (uint32_t)vm.flags.MaxJavaStackTraceDepth : INT32_MAX;
}

// The frames are this thread's own, so their classes stay alive while it allocates.
static struct object *new_backtrace(struct thread *thread, const struct class *throwable) {
    uint64_t buffer[BUFFERED_FRAMES];
    uint32_t count = record_frames(thread, throwable, depth_limit(), buffer, BUFFERED_FRAMES);
    struct object *words = new_primitive_array(thread, TYPE_LONG, (int32_t)count);
    if (!words) return NULL;
    if (LIKELY(count <= BUFFERED_FRAMES))
        memcpy(ELEMENTS(uint64_t, words), buffer, count * sizeof *buffer);
    else
        record_frames(thread, throwable, count, ELEMENTS(uint64_t, words), count);

    int32_t mirrors = keep_classes(ELEMENTS(uint64_t, words), count, NULL);
    if (!mirrors) return words;
    struct object *holder = new_holder(thread, words, mirrors);
    if (holder) keep_classes(ELEMENTS(uint64_t, words_of(holder)), count, holder);
    return holder;
}

void backtrace_fill(struct thread *thread, struct handle *throwable) {
    HANDLE_SCOPE(thread);
    struct handle *pending = handle_new(thread, exception_take(thread));
    struct object *backtrace = new_backtrace(thread, class_of(deref(throwable)));
    set_backtrace(deref(throwable), backtrace,
                  backtrace ? (uint32_t)array_length(words_of(backtrace)) : 0);
    thread->exception = deref(pending);
}

bool backtrace_reserve(struct thread *thread, struct handle *throwable, unsigned frames) {
    struct object *words = new_primitive_array(thread, TYPE_LONG, (int32_t)frames);
    struct object *holder = words ? new_holder(thread, words, (int32_t)frames) : NULL;
    if (holder) set_backtrace(deref(throwable), holder, 0);
    return holder != NULL;
}

void backtrace_fill_reserved(struct thread *thread, struct object *throwable) {
    struct object *holder = ref_field(throwable, throwable_backtrace());
    struct object *words = words_of(holder);
    uint32_t room = MIN((uint32_t)array_length(words), depth_limit());
    uint32_t count =
        record_frames(thread, class_of(throwable), room, ELEMENTS(uint64_t, words), room);
    keep_classes(ELEMENTS(uint64_t, words), count, holder);
    set_backtrace(throwable, holder, count);
}

// Returns 0 past the last frame.
static uint64_t frame_word(struct object *throwable, int32_t index) {
    struct object *backtrace = ref_field(throwable, throwable_backtrace());
    if (!backtrace || index >= FIELD(int32_t, throwable, throwable_depth())) return 0;
    struct object *words = words_of(backtrace);
    // A racing fillInStackTrace may have changed one of the two fields.
    return index < array_length(words) ? ELEMENTS(uint64_t, words)[index] : 0;
}

bool backtrace_frame(struct object *throwable, int32_t index, struct method **method, int *bci) {
    uint64_t word = frame_word(throwable, index);
    *method = packed_method(word);
    *bci = packed_bci(word);
    return word != 0;
}

bool backtrace_top(struct object *throwable, struct method **method, int *bci) {
    return !(frame_word(throwable, 0) & TOP_WAS_HIDDEN) &&
           backtrace_frame(throwable, 0, method, bci);
}
