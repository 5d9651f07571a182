// fault.h: stepping over an instruction of compiled code that has faulted.
#pragma once

#include "base/base.h"

// The length of an instruction that has a ModRM byte, as all that address memory by an operand do.
size_t memory_instruction_bytes(const uint8_t *instruction);
