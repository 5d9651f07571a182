// unsafe_access.c: Unsafe's loads, stores, atomic operations and copies.
//
// Each names its memory by an object and an offset, or by null and an address. Nothing here reaches
// a safepoint before it is done with that memory.
#include <setjmp.h>
#include <string.h>

#include "heap/access.h"
#include "runtime/crash.h"
#include "runtime/exception.h"
#include "runtime/native.h"

#define UNSAFE "jdk/internal/misc/Unsafe"

// Where the arguments are, after the receiver. An offset takes two slots.
enum { BASE = 1, OFFSET = 2, VALUE = 4 };

static __thread sigjmp_buf *fault_recovery;

void unsafe_recover_from_fault(void) {
    if (fault_recovery) siglongjmp(*fault_recovery, 1);
}

static COLD void throw_fault(struct thread *thread) {
    fault_recovery = NULL;
    throw_new(thread, JAVA_LANG(InternalError),
              "a fault occurred in an unsafe memory access operation");
}

static NOINLINE union slot run_guarded(struct thread *thread, union slot *arguments,
                                       native_handler access) {
    sigjmp_buf recovery;
    // Saving the signal mask would take a system call, and the handler leaves it as it is.
    if (sigsetjmp(recovery, false)) {
        throw_fault(thread);
        return NO_RESULT;
    }
    fault_recovery = &recovery;
    union slot result = access(thread, arguments);
    fault_recovery = NULL;
    return result;
}

// Defines the native method `name`, whose body follows, and which may fault unless `is_in_heap`.
#define GUARDED(name, is_in_heap)                                                            \
    static inline union slot unguarded_##name(struct thread *thread, union slot *arguments); \
    BUILTIN(unsafe_##name, UNSAFE, #name, NULL) {                                            \
        return is_in_heap ? unguarded_##name(thread, arguments)                              \
                          : run_guarded(thread, arguments, unguarded_##name);                \
    }                                                                                        \
    static inline union slot unguarded_##name(UNUSED struct thread *thread, union slot *arguments)

#define ACCESS(name) GUARDED(name, arguments[BASE].ref)

// `pair` is an object and an offset.
static void *address_at(const union slot *pair) {
    return (void *)((uintptr_t)pair[0].ref + pair[1].bits);
}

static void *address_of(const union slot *arguments) {
    return address_at(arguments + BASE);
}

ALWAYS_INLINE union slot load(const union slot *arguments, enum type type) {
    union slot value = object_load(arguments[BASE].ref, arguments[OFFSET].bits, type);
    return type == TYPE_BOOLEAN ? int_slot(value.i != 0) : value;
}

ALWAYS_INLINE union slot store(const union slot *arguments, enum type type) {
    object_store(arguments[BASE].ref, arguments[OFFSET].bits, type, arguments[VALUE]);
    return NO_RESULT;
}

#define DEFINE_PRIMITIVE(Name, type)              \
    ACCESS(get##Name) {                           \
        return load(arguments, type);             \
    }                                             \
    ACCESS(put##Name) {                           \
        return store(arguments, type);            \
    }                                             \
    ACCESS(get##Name##Volatile) {                 \
        union slot value = load(arguments, type); \
        __atomic_thread_fence(__ATOMIC_ACQUIRE);  \
        return value;                             \
    }                                             \
    ACCESS(put##Name##Volatile) {                 \
        __atomic_thread_fence(__ATOMIC_RELEASE);  \
        store(arguments, type);                   \
        __atomic_thread_fence(__ATOMIC_SEQ_CST);  \
        return NO_RESULT;                         \
    }

DEFINE_PRIMITIVE(Boolean, TYPE_BOOLEAN)
DEFINE_PRIMITIVE(Byte, TYPE_BYTE)
DEFINE_PRIMITIVE(Char, TYPE_CHAR)
DEFINE_PRIMITIVE(Short, TYPE_SHORT)
DEFINE_PRIMITIVE(Int, TYPE_INT)
DEFINE_PRIMITIVE(Long, TYPE_LONG)
DEFINE_PRIMITIVE(Float, TYPE_FLOAT)
DEFINE_PRIMITIVE(Double, TYPE_DOUBLE)

#define DEFINE_ATOMICS(Name, c_type, member, make_slot, slots)                    \
    ACCESS(compareAndExchange##Name) {                                            \
        c_type found = arguments[VALUE].member;                                   \
        COMPARE_AND_SWAP((c_type *)address_of(arguments), &found,                 \
                         arguments[VALUE + (slots)].member);                      \
        return make_slot(found);                                                  \
    }                                                                             \
    ACCESS(compareAndSet##Name) {                                                 \
        union slot found = unguarded_compareAndExchange##Name(thread, arguments); \
        return int_slot(found.member == arguments[VALUE].member);                 \
    }

DEFINE_ATOMICS(Int, int32_t, i, int_slot, 1)
DEFINE_ATOMICS(Long, int64_t, j, long_slot, 2)

// The field may be a referent. Keeping alive what is merely strong does no harm.
BUILTIN(get_reference, UNSAFE, "getReference", NULL) {
    return ref_slot(ref_load_referent(&thread->mutator, address_of(arguments)));
}

REGISTER_BUILTIN(UNSAFE, "getReferenceVolatile", NULL, get_reference);

BUILTIN(put_reference, UNSAFE, "putReference", NULL) {
    ref_store(&thread->mutator, address_of(arguments), arguments[VALUE].ref);
    return NO_RESULT;
}

BUILTIN(put_reference_volatile, UNSAFE, "putReferenceVolatile", NULL) {
    ref_store_volatile(&thread->mutator, address_of(arguments), arguments[VALUE].ref);
    return NO_RESULT;
}

BUILTIN(exchange_reference, UNSAFE, "compareAndExchangeReference", NULL) {
    return ref_slot(ref_compare_exchange(&thread->mutator, address_of(arguments),
                                         arguments[VALUE].ref, arguments[VALUE + 1].ref));
}

BUILTIN(set_reference, UNSAFE, "compareAndSetReference", NULL) {
    return int_slot(exchange_reference(thread, arguments).ref == arguments[VALUE].ref);
}

BUILTIN(get_uncompressed_object, UNSAFE, "getUncompressedObject", NULL) {
    return ref_slot(*(struct object **)(intptr_t)arguments[1].j);
}

ACCESS(setMemory0) {
    enum { BYTES = VALUE, FILL = BYTES + 2 };
    memset(address_of(arguments), arguments[FILL].i, arguments[BYTES].bits);
    return NO_RESULT;
}

enum { TARGET = VALUE, COPY_BYTES = TARGET + 3, ELEMENT_BYTES = COPY_BYTES + 2 };

#define COPY(name) GUARDED(name, arguments[BASE].ref &&arguments[TARGET].ref)

COPY(copyMemory0) {
    memmove(address_at(arguments + TARGET), address_of(arguments), arguments[COPY_BYTES].bits);
    return NO_RESULT;
}

// Reverses the bytes of each element. An overlapping target that lies higher is written backward.
ALWAYS_INLINE void copy_swapped(char *to, const char *from, size_t bytes, size_t element_bytes) {
    bool backward = (uintptr_t)to - (uintptr_t)from < bytes;
    for (size_t done = 0; done < bytes; done += element_bytes) {
        size_t at = backward ? bytes - element_bytes - done : done;
        uint64_t element = 0;
        memcpy(&element, from + at, element_bytes);
        element = __builtin_bswap64(element) >> (64 - 8 * element_bytes);
        memcpy(to + at, &element, element_bytes);
    }
}

COPY(copySwapMemory0) {
    char *to = address_at(arguments + TARGET);
    const char *from = address_of(arguments);
    size_t bytes = arguments[COPY_BYTES].bits;
    switch (arguments[ELEMENT_BYTES].j) {
    case 2: copy_swapped(to, from, bytes, 2); break;
    case 4: copy_swapped(to, from, bytes, 4); break;
    default: copy_swapped(to, from, bytes, 8);
    }
    return NO_RESULT;
}

BUILTIN(load_fence, UNSAFE, "loadFence", NULL) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return NO_RESULT;
}

BUILTIN(store_fence, UNSAFE, "storeFence", NULL) {
    __atomic_thread_fence(__ATOMIC_RELEASE);
    return NO_RESULT;
}

BUILTIN(full_fence, UNSAFE, "fullFence", NULL) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return NO_RESULT;
}
