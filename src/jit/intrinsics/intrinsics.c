// intrinsics.c: looking a method up in the table.
#include "jit/intrinsics/intrinsics.h"

#include <string.h>

#include "jit/intrinsics/crypto_kernels.h"
#include "jit/intrinsics/kernels.h"
#include "runtime/classes.h"

// A row with no handler starts a class.
static const struct row {
    const char *name, *descriptor;
    bool (*handler)(struct builder *builder, const struct invocation *call, int variant);
    int variant;
    uint8_t name_length;
} rows[] = {
#define CLASS(name) {name, NULL, NULL, 0, sizeof(name) - 1},
#define METHOD(name, descriptor, handler, variant) \
    {name, descriptor, intrinsic_##handler, variant, sizeof(name) - 1},
#include "jit/intrinsics/intrinsics.def"
#undef CLASS
#undef METHOD
};

static bool name_matches(const struct row *row, const struct symbol *name) {
    if (row->name[row->name_length - 1] == '*')
        return strncmp(row->name, name->text, row->name_length - 1u) == 0;
    return row->name_length == name->length && memcmp(row->name, name->text, name->length) == 0;
}

static const struct row *find_row(const struct method *method) {
    const struct row *row = rows, *end = rows + COUNT_OF(rows);
    while (row < end && (row->handler || !name_matches(row, method->holder->name))) row++;
    while (row < end && ++row < end && row->handler)
        if (name_matches(row, method->name) &&
            strncmp(row->descriptor, method->descriptor->text, strlen(row->descriptor)) == 0)
            return row;
    return NULL;
}

bool invoke_intrinsic(struct builder *builder, const struct invocation *call) {
    const struct scope *scope = builder->scope;
    const struct row *row =
        call->method->holder->loader == boot_loader ? find_row(call->method) : NULL;
    if (!row || trap_count_at(scope->method, scope->bci, TRAP_ARGUMENT) ||
        !row->handler(builder, call, row->variant))
        return false;
    report_call(builder, call->method, "intrinsic");
    return true;
}

void require_range(struct builder *builder, struct node *index, struct node *count,
                   struct node *length) {
    require(builder, index, IF_BELOW_EQ, length);
    require(builder, count, IF_BELOW_EQ, emit_binary(builder->emitter, IR_SUB, length, index));
}

void call_library_unless(struct builder *builder, const struct invocation *call, struct test test) {
    struct fork fork = emit_branch(builder->emitter, test, 0.99f);
    if (emit_enter(builder->emitter, fork.no))
        give(builder, call, emit_call(builder, IR_CALL, call, call->method->argument_slots, NULL));
    emit_enter(builder->emitter, fork.yes);
}
