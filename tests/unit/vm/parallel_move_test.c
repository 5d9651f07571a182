// Random moves among registers and stack slots are generated, run, and compared with copying an
// array.
#include "../unit.h"
#include "jit/lower/lowering.h"

enum { SLOTS = 12, LOCATIONS = REGISTER_COUNT + SLOTS };

static const uint8_t callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

static bool is_usable(uint32_t location) {
    return location >= REGISTER_COUNT || ALL_REGISTERS & REGISTER_BIT(location);
}

// Between every location and the array that the thread's register points at.
static void transfer(struct assembler *as, bool to_array) {
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        if (!is_usable(location)) continue;
        struct operand element = at(THREAD_REGISTER, (int32_t)location * SLOT_BYTES);
        struct operand place = location < REGISTER_COUNT
                                   ? in_register(location)
                                   : at_slot((int32_t)location - REGISTER_COUNT);
        asm_load(as, W64, SCRATCH, to_array ? place : element);
        asm_store(as, W64, to_array ? element : place, SCRATCH);
    }
}

static void run(struct code_cache *cache, struct lowering *lowering, struct moves *moves,
                uint64_t *values) {
    struct assembler *as = &lowering->as;
    for (size_t i = 0; i < COUNT_OF(callee_saved); i++) asm_push(as, callee_saved[i]);
    asm_lea(as, RSP, at_slot(-SLOTS));
    asm_copy(as, W64, THREAD_REGISTER, RDI);
    transfer(as, false);
    generate_moves(lowering, moves);
    transfer(as, true);
    asm_lea(as, RSP, at_slot(SLOTS));
    for (size_t i = COUNT_OF(callee_saved); i--;) asm_pop(as, callee_saved[i]);
    asm_ret(as);
    const uint8_t *code = code_cache_allocate(cache, asm_layout(as), NULL);
    asm_write(as, code_cache_writable(cache, code), code);
    ((void (*)(uint64_t *))code)(values);
}

TEST(moves_happen_as_if_at_once) {
    struct code_cache cache;
    assert_true(code_cache_init(&cache, 4 * MB));
    AUTO_ARENA arena = {0};
    struct lowering lowering = {.arena = &arena, .outgoing_slots = SLOTS};
    const struct node wide = {.op = IR_CONSTANT, .type = IR_I64, .bits = INT64_MAX};
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        // A shuffle is all cycles; a few more sources then hang chains and copies on them.
        uint32_t sources[LOCATIONS], reach = round % 4 ? LOCATIONS : XMM0;
        for (uint32_t i = 0; i < LOCATIONS; i++) sources[i] = i;
        for (int change = 0; change < round % 50; change++) {
            uint32_t a = rand_r(&seed) % reach, b = rand_r(&seed) % reach, of_a = sources[a];
            if (!is_usable(a) || !is_usable(b)) continue;
            sources[a] = sources[b];
            if (change % 9) sources[b] = of_a;
        }

        uint64_t values[LOCATIONS], expected[LOCATIONS];
        for (uint32_t i = 0; i < LOCATIONS; i++) values[i] = UINT64_C(0x0101010101010101) * (i + 1);
        struct moves moves = move_buffer(&lowering, LOCATIONS);
        for (uint32_t to = 0; to < LOCATIONS; to++) {
            bool is_constant =
                is_usable(to) && (to < XMM0 || to >= REGISTER_COUNT) && rand_r(&seed) % 20 == 0;
            expected[to] = is_constant ? INT64_MAX : values[sources[to]];
            if (is_constant || sources[to] != to)
                moves.items[moves.count++] =
                    (struct move){to, sources[to], is_constant ? &wide : NULL, W64};
        }
        lowering.as = (struct assembler){.arena = &arena};
        run(&cache, &lowering, &moves, values);
        assert_memory_equal(values, expected, sizeof values);
    }
    code_cache_destroy(&cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(moves_happen_as_if_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
