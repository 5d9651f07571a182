// native_call.c: from a native method's frame to its C function, and back.
//
// A reference argument's slot is a root, so its address is passed as the local reference.
//
// The 64-bit Linux calling conventions hand out integer and floating-point registers independently,
// give each integer on the stack a whole word, and let a callee ignore extra arguments. So one C
// prototype reaches every function whose floating-point arguments all fit in registers, several
// times faster than libffi, which serves the rest.
#include "jdk/jni/native_call.h"

#include "jdk/jni/functions.h"
#include "runtime/frame.h"

enum { LEADING_ARGUMENTS = 2, DIRECT_WORDS = 10, DIRECT_REALS = 4 };

#define DIRECT_PARAMETERS                                                                         \
    jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, jlong, double, double, double, \
        double
#define DIRECT_ARGUMENTS(words, reals)                                                  \
    words[0].j, words[1].j, words[2].j, words[3].j, words[4].j, words[5].j, words[6].j, \
        words[7].j, words[8].j, words[9].j, reals[0].d, reals[1].d, reals[2].d, reals[3].d

static bool is_real(enum type type) {
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

ALWAYS_INLINE jvalue jvalue_of_argument(enum type type, union slot *argument) {
    if (type == TYPE_REFERENCE) return (jvalue){.l = argument->ref ? (jobject)argument : NULL};
    return (jvalue){.j = argument->j};
}

// These two are entered and left running. `subject` is the receiver or the class.

ALWAYS_INLINE jvalue call_directly(struct thread *thread, const struct jni_binding *binding,
                                   void *function, enum type result_type, jobject subject,
                                   union slot *argument) {
    jvalue words[DIRECT_WORDS] = {{.l = (jobject)&thread->jni_env}, {.l = subject}};
    jvalue reals[DIRECT_REALS] = {0};
    jvalue *word = words + LEADING_ARGUMENTS, *real = reals;
    for (unsigned index = 0; index < binding->parameter_count; index++) {
        enum type type = binding->parameter_types[index];
        *(is_real(type) ? real++ : word++) = jvalue_of_argument(type, argument);
        argument += type_slots(type);
    }
    jvalue result;
    thread_enter_safe(thread);
    if (is_real(result_type))
        result.d = ((double (*)(DIRECT_PARAMETERS))function)(DIRECT_ARGUMENTS(words, reals));
    else
        result.j = ((jlong(*)(DIRECT_PARAMETERS))function)(DIRECT_ARGUMENTS(words, reals));
    thread_leave_safe(thread);
    return result;
}

static NOINLINE jvalue call_through_ffi(struct thread *thread, const struct jni_binding *binding,
                                        void *function, jobject subject, union slot *argument) {
    jvalue values[binding->cif->nargs];
    void *pointers[binding->cif->nargs];
    values[0].l = (jobject)&thread->jni_env;
    values[1].l = subject;
    for (unsigned index = 0; index < binding->parameter_count; index++) {
        enum type type = binding->parameter_types[index];
        values[LEADING_ARGUMENTS + index] = jvalue_of_argument(type, argument);
        argument += type_slots(type);
    }
    for (unsigned index = 0; index < binding->cif->nargs; index++) pointers[index] = &values[index];
    jvalue result = {0};
    thread_enter_safe(thread);
    ffi_call(binding->cif, FFI_FN(function), &result, pointers);
    thread_leave_safe(thread);
    return result;
}

static union slot call_jni_function(struct thread *thread, union slot *arguments) {
    const struct method *method = thread->frame->method;
    struct jni_binding *binding = CONTAINER_OF(method->binding, struct jni_binding, base);
    void *function = LOAD_RELAXED(&binding->function);
    if (UNLIKELY(!function)) {
        if (!(function = jni_find_function(thread, method))) return NO_RESULT;
        STORE_RELAXED(&binding->function, function);
    }
    struct jni_frame frame;
    jni_frame_open(thread, &frame);
    jobject subject = method->access & ACC_STATIC ? local_class_ref(thread, method->holder)
                                                  : (jobject)arguments++;
    jvalue value =
        UNLIKELY(binding->cif)
            ? call_through_ffi(thread, binding, function, subject, arguments)
            : call_directly(thread, binding, function, method->result_type, subject, arguments);
    union slot result = thread->exception ? NO_RESULT : slot_of_jvalue(method->result_type, value);
    jni_frame_close(thread, &frame);
    return result;
}

bool is_jni_binding(const struct native_binding *binding) {
    return binding->handler == call_jni_function;
}

static ffi_type *ffi_type_of(enum type type) {
    static ffi_type *const types[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = &ffi_type_uint8,     [TYPE_CHAR] = &ffi_type_uint16,
        [TYPE_FLOAT] = &ffi_type_float,       [TYPE_DOUBLE] = &ffi_type_double,
        [TYPE_BYTE] = &ffi_type_sint8,        [TYPE_SHORT] = &ffi_type_sint16,
        [TYPE_INT] = &ffi_type_sint32,        [TYPE_LONG] = &ffi_type_sint64,
        [TYPE_REFERENCE] = &ffi_type_pointer, [TYPE_VOID] = &ffi_type_void,
    };
    return types[type];
}

static ffi_cif *describe_to_ffi(const struct method *method, const struct jni_binding *binding) {
    unsigned count = LEADING_ARGUMENTS + binding->parameter_count;
    ffi_cif *cif = class_alloc(method->holder, sizeof *cif);
    ffi_type **types = class_alloc(method->holder, count * sizeof(ffi_type *));
    types[0] = types[1] = &ffi_type_pointer;
    for (unsigned index = 0; index < binding->parameter_count; index++)
        types[LEADING_ARGUMENTS + index] = ffi_type_of(binding->parameter_types[index]);
    ffi_status status =
        ffi_prep_cif(cif, FFI_DEFAULT_ABI, count, ffi_type_of(method->result_type), types);
    CHECK(status == FFI_OK, "libffi rejects %s", method->descriptor->text);
    return cif;
}

struct jni_binding *jni_binding_new(const struct method *method, void *function) {
    struct jni_binding *binding =
        class_alloc(method->holder, sizeof *binding + method->argument_slots);
    binding->base.handler = call_jni_function;
    binding->function = function;
    unsigned words = LEADING_ARGUMENTS, reals = 0;
    FOR_EACH_PARAMETER(at, method->descriptor) {
        enum type type = type_of_descriptor(*at);
        binding->parameter_types[binding->parameter_count++] = type;
        *(is_real(type) ? &reals : &words) += 1;
    }
    if (words > DIRECT_WORDS || reals > DIRECT_REALS)
        binding->cif = describe_to_ffi(method, binding);
    return binding;
}
