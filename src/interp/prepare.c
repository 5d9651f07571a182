// Making a method's prepared code: a copy of its bytecode, with sites for operands and profiles.
#include "base/bitmap.h"
#include "interp/prepared.h"
#include "runtime/classes.h"

#define UNITS(bytes) (((bytes) + SITE_UNIT_BYTES - 1) / SITE_UNIT_BYTES)

static const uint8_t fixed_site_units[256] = {
    [OP_LDC_W... OP_LDC2_W] = UNITS(sizeof(struct constant_site)),
    [OP_IFEQ... OP_GOTO] = UNITS(sizeof(struct branch_site)),
    [OP_IFNULL... OP_IFNONNULL] = UNITS(sizeof(struct branch_site)),
    [OP_GETSTATIC] = UNITS(sizeof(struct static_site)),
    [OP_NEW] = UNITS(sizeof(struct allocation_site)),
    [OP_ANEWARRAY] = UNITS(sizeof(struct allocation_site)),
    [OP_CHECKCAST... OP_INSTANCEOF] = UNITS(sizeof(struct type_site)),
    [OP_INVOKESPECIAL... OP_INVOKESTATIC] = UNITS(offsetof(struct call_site, receivers)),
    [OP_INVOKEDYNAMIC] = UNITS(offsetof(struct call_site, receivers)),
    [OP_INVOKEVIRTUAL] = UNITS(sizeof(struct call_site)),
    [OP_INVOKEINTERFACE] = UNITS(sizeof(struct call_site)),
};

static inline unsigned site_units(const uint8_t *code, unsigned bci) {
    if (LIKELY(!opcode_has(code[bci], OPCODE_SWITCHES))) return fixed_site_units[code[bci]];
    return UNITS(sizeof(struct switch_site) +
                 bytecode_switch_at(code, bci).case_count * sizeof(uint32_t));
}

struct survey {
    uint32_t traits;
    unsigned site_units;
    // An ldc has one byte for its site's number, so these sites come first, one for each constant.
    unsigned ldc_count;
    uint8_t ldc_site_after[256]; // by constant index: one more than the site's number, or 0
};

static void survey_method(const struct method *method, struct survey *survey) {
    const uint8_t *code = method->code;
    if (method->access & ACC_SYNCHRONIZED) survey->traits |= PREPARED_SYNCHRONIZED;
    FOR_EACH_BCI (bci, code, 0, method->code_length) {
        survey->site_units += site_units(code, bci);
        if (code[bci] == OP_LDC && !survey->ldc_site_after[code[bci + 1]])
            survey->ldc_site_after[code[bci + 1]] = (uint8_t)++survey->ldc_count;
        if (code[bci] == OP_MONITORENTER || code[bci] == OP_MONITOREXIT)
            survey->traits |= PREPARED_HAS_MONITORS;
        if (code[bci] == OP_JSR || code[bci] == OP_JSR_W) survey->traits |= PREPARED_HAS_JSR;
    }
}

static uint8_t return_opcode(const struct method *method, uint32_t traits, uint8_t opcode) {
    enum type type = method->result_type;
    if ((traits & (PREPARED_SYNCHRONIZED | PREPARED_HAS_MONITORS)) || type == TYPE_BYTE ||
        type == TYPE_CHAR || type == TYPE_SHORT ||
        (!method->holder->super && method->name == SYMBOL("<init>")))
        return OP_RETURN_SLOWLY;
    return type == TYPE_BOOLEAN ? OP_IRETURN_BOOLEAN : opcode;
}

static void rewrite_switch(const uint8_t *original, unsigned bci, struct prepared_method *prepared,
                           unsigned number) {
    int32_t *operands = switch_operands(prepared->code + bci);
    const int32_t *end = (int32_t *)(prepared->code + bci + bytecode_length(original, bci));
    for (int32_t *word = operands; word < end; word++) *word = (int32_t)read_u4((uint8_t *)word);
    ((struct switch_site *)numbered_site(prepared, number))->default_offset = operands[0];
    operands[0] = (int32_t)number;
}

static void rewrite(const struct method *method, const struct survey *survey,
                    struct prepared_method *prepared) {
    const uint8_t *original = method->code;
    unsigned number = survey->ldc_count;
    FOR_EACH_BCI (bci, original, 0, method->code_length) {
        uint8_t *pc = prepared->code + bci, opcode = *pc;
        unsigned units = site_units(original, bci);
        if (opcode_has(opcode, OPCODE_SWITCHES)) {
            rewrite_switch(original, bci, prepared, number);
        } else if (units) {
            set_operand_u2(pc, (uint16_t)number);
            if (opcode_has(opcode, OPCODE_BRANCHES))
                ((struct branch_site *)site_of(prepared, pc))->offset =
                    (int16_t)read_u2(original + bci + 1);
        } else if (opcode == OP_LDC) {
            pc[1] = survey->ldc_site_after[pc[1]] - 1;
        } else if (opcode_has(opcode, OPCODE_RETURNS)) {
            *pc = return_opcode(method, survey->traits, opcode);
        } else if (opcode == OP_ALOAD_0 && bci + 1 < method->code_length && pc[1] == OP_GETFIELD) {
            *pc = OP_LOAD_0_GETFIELD;
        } else if ((survey->traits & PREPARED_HAS_JSR) &&
                   opcode_has(bytecode_opcode(original, bci), OPCODE_STORES) &&
                   bytecode_opcode(original, bci) != OP_IINC) {
            *pc = OP_STORE_TRACKING;
        }
        number += units;
    }
}

static uint32_t local_slots(const struct method *method, uint32_t traits) {
    uint32_t slots = method->max_locals + !!(traits & PREPARED_SYNCHRONIZED);
    if (traits & (PREPARED_HAS_MONITORS | PREPARED_HAS_JSR)) slots++;
    if (traits & PREPARED_HAS_JSR) slots += bitmap_words(method->max_locals);
    return slots;
}

struct prepared_method *method_prepare(struct method *method) {
    struct prepared_method *prepared = LOAD_ACQUIRE(&method->prepared);
    if (prepared) return prepared;

    struct survey survey = {0};
    survey_method(method, &survey);
    size_t sites_bytes = (size_t)(survey.ldc_count + survey.site_units) * SITE_UNIT_BYTES;
    prepared = class_alloc(method->holder, sizeof *prepared + sites_bytes + method->code_length);
    prepared->countdown = jit_first_countdown();
    prepared->traits = survey.traits;
    prepared->local_slots = local_slots(method, survey.traits);
    // One more operand is for an appendix, or for the unused result of a call.
    prepared->frame_slots = prepared->local_slots + FRAME_SLOTS + method->max_stack + 1;
    prepared->code = memcpy(prepared->sites + sites_bytes, method->code, method->code_length);
    rewrite(method, &survey, prepared);

    struct prepared_method *winner = NULL;
    return COMPARE_AND_SWAP(&method->prepared, &winner, prepared) ? prepared : winner;
}

const struct branch_site *branch_site_at(const struct prepared_method *prepared, unsigned bci) {
    return site_of(prepared, prepared->code + bci);
}

const struct switch_site *switch_site_at(const struct prepared_method *prepared, unsigned bci) {
    return numbered_site(prepared, (size_t)switch_operands(prepared->code + bci)[0]);
}

const struct type_site *type_site_at(const struct prepared_method *prepared, unsigned bci) {
    return site_of(prepared, prepared->code + bci);
}

const struct call_site *call_site_at(const struct prepared_method *prepared, unsigned bci) {
    return site_of(prepared, prepared->code + bci);
}

bool call_site_target(const struct call_site *site, struct call_target *target) {
    struct method *method = LOAD_ACQUIRE(&site->method);
    if (!method) return false;
    *target = site->special ? *site->special
                            : (struct call_target){.method = method, .dispatch = site->dispatch};
    return true;
}
