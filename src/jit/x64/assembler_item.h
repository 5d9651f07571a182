// assembler_item.h: what the encoder leaves for layout to settle.
#pragma once

#include "base/base.h"

enum { SHORT_JUMP_BYTES = 2 };

enum item_kind {
    ITEM_NOTHING,
    ITEM_LABEL,
    ITEM_ALIGN,
    ITEM_TO_ADDRESS,
    // These name a label.
    ITEM_JUMP,
    ITEM_TO_LABEL,
    ITEM_DISTANCE,
};

// A run of finished bytes, and then the item's own.
struct asm_item {
    uint32_t lead_start, lead_bytes;
    union {
        uint32_t section;
        uint32_t end; // after layout: the offset that follows the item
    };
    uint32_t target; // a label's id, an index into `addresses`, or an alignment
    uint32_t limit_or_base;
    uint8_t kind;
    uint8_t size;
    union {
        uint8_t cc;
        uint8_t trailing_bytes; // of the instruction, after a displacement
        bool reached;           // a label, other than from the code before it
    };
    bool opens_section;
};
