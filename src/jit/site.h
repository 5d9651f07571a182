// site.h: what is recorded for each return address in compiled code.
//
// A site points at two records in the code's `data`, which hold variable-length numbers:
//
//   scope:   method (8 plain bytes), caller's scope or 0, bci, resume, local count, stack count,
//   locations details: [handler index], reference count, their slots,
//            object count, {class, length + 1, field count, {offset, memory type, location}},
//            elided lock count, their locations, real locks taken since the entry
//
// Sites share records that are equal. Offset 0 holds the details that list nothing. A trap lists
// no references, since deoptimization has read the frame before it can collect.
#pragma once

#include <string.h>

#include "jit/x64/target.h"

enum site_flag {
    SITE_TRAP = 1,
    SITE_CAUGHT = 2,
    SITE_TRAP_ON_THROW = 4,
    SITE_SLOW_PATH = 8, // registers are saved, and the result is in SCRATCH
    SITE_RETURNS_REFERENCE = 16,
};

enum { SITE_DATA_LIMIT = 1 << 24 };

struct site {
    uint32_t pc_offset;
    uint32_t scope : 24, flags : 8;
    uint32_t details : 24, reason : 8; // enum trap_reason
};

// A location is one number: its kind in the low bits, and this in the rest.
enum location_kind {
    LOCATED_NOWHERE,   // how many slots in a row are dead
    LOCATED_BITS,      // slot - LOWEST_SLOT
    LOCATED_REFERENCE, // likewise
    LOCATED_SMALL,     // a constant of at most 32 bits
    LOCATED_LARGE,     // nothing: the constant is the next number
    LOCATED_OBJECT,    // an index into the code's objects
    LOCATED_VIRTUAL,   // an index into the site's objects
    LOCATION_KIND_BITS = 3,
};

enum { MOST_NUMBER_BYTES = 10 };

static inline uint8_t *write_number(uint8_t *to, uint64_t number) {
    for (; number >= 0x80; number >>= 7) *to++ = (uint8_t)number | 0x80;
    *to++ = (uint8_t)number;
    return to;
}

static inline uint64_t read_number(const uint8_t **from) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*from)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
}

struct location {
    enum location_kind kind;
    uint64_t value;
};

static inline struct location read_location(const uint8_t **from) {
    uint64_t number = read_number(from);
    enum location_kind kind = number & ((1 << LOCATION_KIND_BITS) - 1);
    return (struct location){kind, kind == LOCATED_LARGE ? read_number(from)
                                                         : number >> LOCATION_KIND_BITS};
}

struct scope {
    uint32_t caller;
    struct method *method;
    uint32_t bci, resume, local_count, stack_count;
    const uint8_t *locations;
};

static inline struct scope read_scope(const uint8_t *from) {
    struct scope scope;
    memcpy(&scope.method, from, sizeof scope.method);
    from += sizeof scope.method;
    scope.caller = read_number(&from);
    scope.bci = read_number(&from);
    scope.resume = read_number(&from);
    scope.local_count = read_number(&from);
    scope.stack_count = read_number(&from);
    scope.locations = from;
    return scope;
}
