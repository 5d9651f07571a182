// Compiled code reaches native memory with plain instructions, which have no frame state to throw
// from. When one faults, as on a mapped file that has been cut short, it is skipped, and the thread
// throws InternalError at its next poll. Until then a load's result is arbitrary, as in HotSpot.
#include "jit/x64/fault.h"

#include <string.h>
#include <ucontext.h>

#include "runtime/blocking.h"
#include "runtime/crash.h"

enum opcode_map { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A };
enum { OPERAND_SIZE_PREFIX = 0x66, VEX3 = 0xc4, VEX2 = 0xc5, ESCAPE = 0x0f };

static bool is_one_of(uint8_t byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

static size_t immediate_bytes(enum opcode_map map, uint8_t opcode, uint8_t modrm, bool is_16_bit) {
    if (map == MAP_0F3A) return 1;
    if (map == MAP_0F) return is_one_of(opcode, "\x70\xa4\xac\xba\xc2\xc4\xc6");
    if (map == MAP_0F38) return 0;
    bool is_test = (modrm >> 3 & 7) == 0; // the only one of its group with an immediate
    if (is_one_of(opcode, "\x6b\x80\x83\xc0\xc1\xc6") || (opcode == 0xf6 && is_test)) return 1;
    if (is_one_of(opcode, "\x69\x81\xc7") || (opcode == 0xf7 && is_test)) return is_16_bit ? 2 : 4;
    return 0;
}

// With the SIB byte and the displacement.
static size_t operand_bytes(const uint8_t *modrm) {
    unsigned mode = *modrm >> 6;
    if (mode == 3) return 1;
    bool has_sib = (*modrm & 7) == 4;
    bool has_no_base = mode == 0 && (modrm[has_sib] & 7) == 5;
    return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

size_t memory_instruction_bytes(const uint8_t *instruction) {
    const uint8_t *at = instruction;
    bool is_16_bit = false;
    while (is_one_of(*at, "\x66\xf0\xf2\xf3")) is_16_bit |= *at++ == OPERAND_SIZE_PREFIX;
    if ((*at & 0xf0) == 0x40) at++; // REX
    enum opcode_map map = MAP_ONE_BYTE;
    if (*at == VEX3) {
        map = at[1] & 3;
        at += 3;
    } else if (*at == VEX2) {
        map = MAP_0F;
        at += 2;
    } else if (*at == ESCAPE) {
        map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
        at += map == MAP_0F ? 1 : 2;
    }
    const uint8_t *modrm = at + 1;
    return (size_t)(modrm - instruction) + operand_bytes(modrm) +
           immediate_bytes(map, *at, *modrm, is_16_bit);
}

bool compiled_code_skip_fault(void *signal_context) {
    greg_t *pc = &((ucontext_t *)signal_context)->uc_mcontext.gregs[REG_RIP];
    if (!compiled_method_at((const void *)*pc)) return false;
    *pc += (greg_t)memory_instruction_bytes((const uint8_t *)*pc);
    current_thread->memory_fault = true;
    thread_request_poll(current_thread);
    return true;
}
