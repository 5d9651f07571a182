#include "jit/x64/assembler.h"

#include <string.h>

#include "jit/x64/assembler_item.h"

enum { LONGEST_INSTRUCTION_BYTES = 15, REX = 0x40, MOD_REGISTER = 0xc0 };

static inline void reserve(struct assembler *as, size_t bytes) {
    while (UNLIKELY(as->bytes.capacity - as->bytes.count < bytes))
        as->bytes.items = vector_grow(as->arena, as->bytes.items, &as->bytes.capacity, 1);
}

// Room was reserved when the instruction began.
static inline void put(struct assembler *as, unsigned byte) {
    as->bytes.items[as->bytes.count++] = (uint8_t)byte;
}

static inline void put_integer(struct assembler *as, int64_t value, unsigned bytes) {
    for (unsigned i = 0; i < bytes; i++) put(as, (uint8_t)(value >> 8 * i));
}

void asm_data(struct assembler *as, const void *data, size_t bytes) {
    reserve(as, bytes);
    memcpy(as->bytes.items + as->bytes.count, data, bytes);
    as->bytes.count += bytes;
}

static void add_item(struct assembler *as, struct asm_item item) {
    item.section = as->section;
    item.lead_start = as->itemized_bytes;
    item.lead_bytes = as->bytes.count - as->itemized_bytes;
    as->itemized_bytes = as->bytes.count;
    ARENA_PUSH(as->arena, &as->items, item);
}

struct operand at_address(struct assembler *as, const void *address) {
    ARENA_PUSH(as->arena, &as->addresses, address);
    return (struct operand){OPERAND_ADDRESS, NO_REGISTER, NO_REGISTER, 0,
                            (int32_t)as->addresses.count - 1};
}

void asm_switch_section(struct assembler *as, uint32_t section) {
    if (as->bytes.count > as->itemized_bytes) add_item(as, (struct asm_item){.kind = ITEM_NOTHING});
    as->section = section;
    as->last_section = MAX(as->last_section, section);
}

void asm_bind(struct assembler *as, struct label label) {
    add_item(as, (struct asm_item){.kind = ITEM_LABEL, .target = label.id});
}

struct label asm_here(struct assembler *as) {
    struct label label = asm_new_label(as);
    add_item(as, (struct asm_item){.kind = ITEM_LABEL, .target = label.id, .reached = true});
    return label;
}

void asm_align(struct assembler *as, unsigned alignment, unsigned max_padding_bytes) {
    add_item(as, (struct asm_item){
                     .kind = ITEM_ALIGN, .target = alignment, .limit_or_base = max_padding_bytes});
}

void asm_distance(struct assembler *as, struct label base, struct label target) {
    add_item(as,
             (struct asm_item){
                 .kind = ITEM_DISTANCE, .size = 4, .target = target.id, .limit_or_base = base.id});
}

void asm_jump(struct assembler *as, enum cc cc, struct label target) {
    add_item(as, (struct asm_item){
                     .kind = ITEM_JUMP, .size = SHORT_JUMP_BYTES, .cc = cc, .target = target.id});
}

static void put_relative(struct assembler *as, struct operand operand, unsigned trailing_bytes) {
    add_item(as, (struct asm_item){
                     .kind = operand.kind == OPERAND_LABEL ? ITEM_TO_LABEL : ITEM_TO_ADDRESS,
                     .size = 4,
                     .trailing_bytes = trailing_bytes,
                     .target = (uint32_t)operand.displacement,
                 });
}

void asm_jump_address(struct assembler *as, const void *address) {
    asm_data(as, "\xe9", 1);
    put_relative(as, at_address(as, address), 0);
}

void asm_call_address(struct assembler *as, const void *address) {
    asm_data(as, "\xe8", 1);
    put_relative(as, at_address(as, address), 0);
}

// The fourth bit of a register's number. NO_REGISTER has none.
static inline unsigned high_bit(unsigned reg) {
    return reg >> 3 & 1;
}

static inline unsigned extension_bits(unsigned reg, struct operand rm) {
    return high_bit(reg) << 2 | high_bit(rm.index) << 1 | high_bit(rm.base);
}

static void put_memory_operand(struct assembler *as, unsigned reg_field, struct operand rm) {
    enum { SIB_FOLLOWS = 4, NO_INDEX = 4, NO_BASE = 5 };
    ASSERT(rm.index != RSP, "rsp cannot be an index");
    unsigned sib =
        rm.index == NO_REGISTER ? NO_INDEX << 3 : rm.scale_log2 << 6 | (rm.index & 7) << 3;
    if (rm.base == NO_REGISTER) {
        put(as, reg_field | SIB_FOLLOWS);
        put(as, sib | NO_BASE);
        put_integer(as, rm.displacement, 4);
        return;
    }
    unsigned base = rm.base & 7;
    unsigned mod = !rm.displacement && base != NO_BASE ? 0 : fits_int8(rm.displacement) ? 1 : 2;
    bool has_sib = rm.index != NO_REGISTER || base == SIB_FOLLOWS;
    put(as, mod << 6 | reg_field | (has_sib ? SIB_FOLLOWS : base));
    if (has_sib) put(as, sib | base);
    put_integer(as, rm.displacement, mod == 2 ? 4 : mod);
}

static void put_operands(struct assembler *as, unsigned reg, struct operand rm,
                         unsigned immediate_bytes, int32_t immediate) {
    enum { RIP_RELATIVE = 5 };
    unsigned reg_field = (reg & 7) << 3;
    if (rm.kind == OPERAND_REGISTER) {
        put(as, MOD_REGISTER | reg_field | (rm.base & 7));
    } else if (rm.kind == OPERAND_MEMORY) {
        put_memory_operand(as, reg_field, rm);
    } else {
        put(as, reg_field | RIP_RELATIVE);
        put_relative(as, rm, immediate_bytes);
    }
    put_integer(as, immediate, immediate_bytes);
}

static inline unsigned map_of(unsigned op) {
    return op / MAP_0F & 3;
}

static inline unsigned prefix_of(unsigned op) {
    return op / PREFIX_66 & 3;
}

// Without a REX prefix, the 8-bit forms of these numbers name ah, ch, dh and bh.
static inline bool byte_needs_rex(unsigned reg) {
    return reg >= RSP && reg <= RDI;
}

// `reg` is NO_REGISTER where the encoding has a digit in its place.
static void encode(struct assembler *as, unsigned op, enum width width, enum reg reg,
                   struct operand rm, unsigned immediate_bytes, int32_t immediate) {
    reserve(as, LONGEST_INSTRUCTION_BYTES);
    ASSERT(width != W8 || op & HAS_BYTE_FORM, "no 8-bit form");
    if (width == W16) put(as, 0x66);
    if (prefix_of(op)) put(as, (const uint8_t[]){0, 0x66, 0xf3, 0xf2}[prefix_of(op)]);
    unsigned rex = (width == W64) << 3 | extension_bits(reg, rm);
    bool byte_rm = rm.kind == OPERAND_REGISTER && (width == W8 || op & BYTE_SOURCE);
    if (rex || (byte_rm && byte_needs_rex(rm.base)) || (width == W8 && byte_needs_rex(reg)))
        put(as, REX | rex);
    if (map_of(op)) put(as, 0x0f);
    if (map_of(op) > 1) put(as, map_of(op) == 2 ? 0x38 : 0x3a);
    put(as, width == W8 ? op & 0xfe : op);
    put_operands(as, reg == NO_REGISTER ? op / DIGIT & 7 : reg, rm, immediate_bytes, immediate);
}

static void encode_vex(struct assembler *as, unsigned op, enum width width, enum reg reg,
                       enum reg first, struct operand rm, unsigned immediate_bytes,
                       int32_t immediate) {
    reserve(as, LONGEST_INSTRUCTION_BYTES);
    unsigned inverted = ~extension_bits(reg, rm) & 7;
    unsigned last = (~first & 15) << 3 | (width == W256) << 2 | prefix_of(op);
    if ((inverted & 3) == 3 && map_of(op) == 1 && width != W64) {
        put(as, 0xc5);
        put(as, (inverted & 4) << 5 | last);
    } else {
        put(as, 0xc4);
        put(as, inverted << 5 | map_of(op));
        put(as, (width == W64) << 7 | last);
    }
    put(as, op);
    put_operands(as, reg == NO_REGISTER ? op / DIGIT & 7 : reg, rm, immediate_bytes, immediate);
}

void asm_op(struct assembler *as, enum encoding op, enum width width, enum reg reg,
            struct operand rm) {
    encode(as, op, width, reg, rm, 0, 0);
}

void asm_unary(struct assembler *as, enum encoding op, enum width width, struct operand rm) {
    encode(as, op, width, NO_REGISTER, rm, 0, 0);
}

void asm_op_imm8(struct assembler *as, enum encoding op, enum width width, struct operand rm,
                 uint8_t immediate) {
    encode(as, op, width, NO_REGISTER, rm, 1, immediate);
}

// For opcodes whose second bit says that the register is the destination.
static void encode_either_way(struct assembler *as, unsigned store_op, enum width width,
                              struct operand destination, struct operand source) {
    if (destination.kind == OPERAND_REGISTER) {
        encode(as, store_op | 2, width, destination.base, source, 0, 0);
    } else {
        ASSERT(source.kind == OPERAND_REGISTER, "two memory operands");
        encode(as, store_op, width, source.base, destination, 0, 0);
    }
}

void asm_alu(struct assembler *as, enum alu op, enum width width, struct operand destination,
             struct operand source) {
    encode_either_way(as, HAS_BYTE_FORM | op << 3 | 1, width, destination, source);
}

static unsigned full_immediate_bytes(enum width width) {
    return 1u << MIN(width, W32);
}

void asm_alu_imm(struct assembler *as, enum alu op, enum width width, struct operand destination,
                 int32_t immediate) {
    if (width != W8 && fits_int8(immediate))
        encode(as, op * DIGIT | 0x83, width, NO_REGISTER, destination, 1, immediate);
    else
        encode(as, HAS_BYTE_FORM | op * DIGIT | 0x81, width, NO_REGISTER, destination,
               full_immediate_bytes(width), immediate);
}

void asm_test_imm(struct assembler *as, enum width width, struct operand rm, int32_t immediate) {
    encode(as, HAS_BYTE_FORM | 0xf7, width, NO_REGISTER, rm, full_immediate_bytes(width),
           immediate);
}

void asm_imul_imm(struct assembler *as, enum width width, enum reg destination,
                  struct operand source, int32_t immediate) {
    bool small = fits_int8(immediate);
    encode(as, small ? 0x6b : 0x69, width, destination, source, small ? 1 : 4, immediate);
}

void asm_shift_imm(struct assembler *as, enum shift op, enum width width, struct operand rm,
                   unsigned count) {
    encode(as, HAS_BYTE_FORM | op * DIGIT | 0xc1, width, NO_REGISTER, rm, 1, (int32_t)count);
}

void asm_shift_cl(struct assembler *as, enum shift op, enum width width, struct operand rm) {
    encode(as, HAS_BYTE_FORM | op * DIGIT | 0xd3, width, NO_REGISTER, rm, 0, 0);
}

// For opcodes whose low three bits are a register.
static void encode_short(struct assembler *as, unsigned op, enum width width, enum reg reg) {
    reserve(as, LONGEST_INSTRUCTION_BYTES);
    unsigned rex = (width == W64) << 3 | high_bit(reg);
    if (rex) put(as, REX | rex);
    if (map_of(op)) put(as, 0x0f);
    put(as, op | (reg & 7));
}

void asm_bswap(struct assembler *as, enum width width, enum reg reg) {
    encode_short(as, MAP_0F | 0xc8, width, reg);
}

void asm_extend_rax(struct assembler *as, enum width width) {
    encode_short(as, 0x99, width, RAX);
}

void asm_push(struct assembler *as, enum reg reg) {
    encode_short(as, 0x50, W32, reg);
}

void asm_pop(struct assembler *as, enum reg reg) {
    encode_short(as, 0x58, W32, reg);
}

static bool in_xmm(struct operand operand) {
    return operand.kind == OPERAND_REGISTER && is_xmm(operand.base);
}

void asm_move(struct assembler *as, enum width width, struct operand destination,
              struct operand source) {
    bool loads = in_xmm(destination);
    if (!loads && !in_xmm(source)) {
        encode_either_way(as, HAS_BYTE_FORM | 0x89, width, destination, source);
        return;
    }
    enum reg xmm = loads ? destination.base : source.base;
    struct operand other = loads ? source : destination;
    if (in_xmm(other)) {
        asm_sse(as, X_MOVAPS, MAX(width, W128), xmm, NO_REGISTER, other);
    } else if (other.kind == OPERAND_REGISTER) {
        asm_sse(as, loads ? X_MOVD_TO_XMM : X_MOVD_FROM_XMM, width, xmm, NO_REGISTER, other);
    } else {
        unsigned prefix = width == W32 ? PREFIX_F3 : width == W64 ? PREFIX_F2 : 0;
        asm_sse(as, prefix | (loads ? X_FLOAD : X_FSTORE), MAX(width, W128), xmm, NO_REGISTER,
                other);
    }
}

void asm_load_imm(struct assembler *as, enum reg destination, int64_t immediate) {
    if (immediate < 0 && fits_int32(immediate)) {
        asm_store_imm(as, W64, in_register(destination), (int32_t)immediate);
        return;
    }
    enum width width = immediate == (uint32_t)immediate ? W32 : W64;
    encode_short(as, 0xb8, width, destination);
    put_integer(as, immediate, 1u << width);
}

void asm_store_imm(struct assembler *as, enum width width, struct operand destination,
                   int32_t immediate) {
    encode(as, HAS_BYTE_FORM | 0xc7, width, NO_REGISTER, destination, full_immediate_bytes(width),
           immediate);
}

void asm_vex(struct assembler *as, enum encoding op, enum width width, enum reg reg, enum reg first,
             struct operand rm) {
    encode_vex(as, op, width, reg, first, rm, 0, 0);
}

static void encode_sse(struct assembler *as, enum encoding op, enum width width, enum reg reg,
                       enum reg first, struct operand rm, unsigned immediate_bytes,
                       uint8_t immediate) {
    if (as->use_avx) {
        encode_vex(as, op, width, reg, first, rm, immediate_bytes, immediate);
        return;
    }
    ASSERT(width != W256, "256-bit vectors need AVX");
    if (first != NO_REGISTER && first != reg) {
        if (is_register(rm, reg)) {
            ASSERT(op & SYMMETRIC, "the copy would overwrite the second operand");
            rm = in_register(first);
        } else {
            asm_copy(as, W128, reg, first);
        }
    }
    encode(as, op, width, reg, rm, immediate_bytes, immediate);
}

void asm_sse(struct assembler *as, enum encoding op, enum width width, enum reg reg, enum reg first,
             struct operand rm) {
    encode_sse(as, op, width, reg, first, rm, 0, 0);
}

void asm_sse_imm8(struct assembler *as, enum encoding op, enum width width, enum reg reg,
                  enum reg first, struct operand rm, uint8_t immediate) {
    encode_sse(as, op, width, reg, first, rm, 1, immediate);
}

void asm_lock(struct assembler *as) {
    asm_data(as, "\xf0", 1);
}

void asm_ret(struct assembler *as) {
    asm_data(as, "\xc3", 1);
}

void asm_trap(struct assembler *as) {
    asm_data(as, "\x0f\x0b", 2);
}

void asm_pause(struct assembler *as) {
    asm_data(as, "\xf3\x90", 2);
}

void asm_vzeroupper(struct assembler *as) {
    asm_data(as, "\xc5\xf8\x77", 3);
}
