// disassembler.h: machine code as text, by Zydis, which is loaded only if this is asked for.
#pragma once

#include "base/text.h"

// Appends the instruction at `code`. Returns its
// length, or 0 after appending why it cannot.
size_t disassemble(const uint8_t *code, size_t bytes, struct text *out);
