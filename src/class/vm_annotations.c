// vm_annotations.c: a format check does not look inside annotations, so this reader trusts nothing,
// and stops at the first fault.
#include "class/vm_annotations.h"

#include "class/constant_pool.h"

enum { MAX_NESTING = 32 };

#define INTERNAL(name) "Ljdk/internal/" name ";"
static const struct {
    const char *type;
    enum annotated kind;
    unsigned trait;
} known[] = {
    {INTERNAL("vm/annotation/ForceInline"), OF_METHOD, METHOD_FORCE_INLINE},
    {INTERNAL("vm/annotation/IntrinsicCandidate"), OF_METHOD, METHOD_INTRINSIC_CANDIDATE},
    {INTERNAL("vm/annotation/Hidden"), OF_METHOD, METHOD_HIDDEN},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", OF_METHOD, METHOD_LAMBDA_FORM},
    {INTERNAL("reflect/CallerSensitive"), OF_METHOD, METHOD_CALLER_SENSITIVE},
    {INTERNAL("misc/ScopedMemoryAccess$Scoped"), OF_METHOD, METHOD_SCOPED},
    {INTERNAL("vm/annotation/DontInline"), OF_METHOD, METHOD_DONT_INLINE},
    {INTERNAL("vm/annotation/ReservedStackAccess"), OF_METHOD, METHOD_RESERVED_STACK},
    {"Ljava/lang/invoke/InjectedProfile;", OF_METHOD, METHOD_INJECTED_PROFILE},
    {INTERNAL("vm/annotation/Stable"), OF_FIELD, FIELD_STABLE},
    {INTERNAL("vm/annotation/Contended"), OF_CLASS, true},
};

static const uint8_t *skip_values(const uint8_t *at, const uint8_t *end, bool named,
                                  unsigned depth);

// These return NULL for a malformed annotation.
static const uint8_t *skip_value(const uint8_t *at, const uint8_t *end, unsigned depth) {
    if (end - at < 3 || depth > MAX_NESTING) return NULL;
    switch (*at) {
    case '[': return skip_values(at + 1, end, false, depth + 1);
    case '@': return skip_values(at + 3, end, true, depth + 1);
    case 'e': return end - at < 5 ? NULL : at + 5;
    default: return at + 3;
    }
}

static const uint8_t *skip_values(const uint8_t *at, const uint8_t *end, bool named,
                                  unsigned depth) {
    if (end - at < 2) return NULL;
    unsigned count = read_u2(at);
    for (at += 2; at && count; count--)
        at = end - at < 2 ? NULL : skip_value(named ? at + 2 : at, end, depth);
    return at;
}

static unsigned trait_of(const struct class *class, unsigned type_index, enum annotated kind) {
    if (constant_tag(class, type_index) != CONSTANT_UTF8) return 0;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].kind == kind && constant_is(class, type_index, known[i].type))
            return known[i].trait;
    return 0;
}

unsigned vm_annotations(const struct class *class, const uint8_t *attributes, enum annotated kind) {
    unsigned traits = 0;
    FOR_EACH_ATTRIBUTE (attribute, attributes) {
        if (attribute.body.length < 2 ||
            !constant_is(class, attribute.name_index, "RuntimeVisibleAnnotations"))
            continue;
        const uint8_t *end = attribute.body.data + attribute.body.length;
        for (const uint8_t *at = attribute.body.data + 2; at && end - at >= 4;
             at = skip_values(at + 2, end, true, 0))
            traits |= trait_of(class, read_u2(at), kind);
    }
    return traits;
}
