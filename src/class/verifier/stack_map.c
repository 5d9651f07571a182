// stack_map.c: reading a method's StackMapTable, and matching frames against it.
#include <string.h>

#include "class/verifier/checker.h"

enum frame_tag {
    SAME_ONE_OPERAND = 64,
    FIRST_RESERVED = 128,
    SAME_ONE_OPERAND_EXTENDED = 247,
    SAME_EXTENDED = 251, // those just below it chop locals, and those just above append
    FULL = 255,
};

enum item_tag {
    ITEM_TOP,
    ITEM_INTEGER,
    ITEM_FLOAT,
    ITEM_DOUBLE,
    ITEM_LONG,
    ITEM_NULL,
    ITEM_UNINITIALIZED_THIS,
    ITEM_OBJECT,
    ITEM_UNINITIALIZED,
};

struct items {
    const uint8_t *first;
    unsigned count;
};

// One frame as the class file has it.
struct map_entry {
    unsigned tag;
    unsigned bci;
    struct items locals, operands;
};

struct map_reader {
    const uint8_t *at, *end;
    unsigned next_bci;
    bool overran; // reads then give zeros
};

static unsigned take_u1(struct map_reader *reader) {
    if (reader->at < reader->end) return *reader->at++;
    reader->overran = true;
    return 0;
}

static unsigned take_u2(struct map_reader *reader) {
    unsigned high = take_u1(reader);
    return high << 8 | take_u1(reader);
}

static bool item_has_operand(unsigned tag) {
    return tag == ITEM_OBJECT || tag == ITEM_UNINITIALIZED;
}

static const uint8_t *next_item(const uint8_t *item) {
    return item + (item_has_operand(*item) ? 3 : 1);
}

static struct items take_items(struct map_reader *reader, unsigned count) {
    struct items items = {reader->at, count};
    for (unsigned i = 0; i < count && !reader->overran; i++)
        if (item_has_operand(take_u1(reader))) take_u2(reader);
    return items;
}

static struct map_entry take_entry(struct map_reader *reader) {
    unsigned tag = take_u1(reader);
    struct map_entry entry = {tag, reader->next_bci, {0}, {0}};
    entry.bci += tag < SAME_ONE_OPERAND_EXTENDED ? tag % SAME_ONE_OPERAND : take_u2(reader);
    reader->next_bci = entry.bci + 1;
    if (tag == FULL) {
        entry.locals = take_items(reader, take_u2(reader));
        entry.operands = take_items(reader, take_u2(reader));
    } else if (tag > SAME_EXTENDED) {
        entry.locals = take_items(reader, tag - SAME_EXTENDED);
    } else if (tag == SAME_ONE_OPERAND_EXTENDED ||
               (tag >= SAME_ONE_OPERAND && tag < FIRST_RESERVED)) {
        entry.operands = take_items(reader, 1);
    }
    return entry;
}

static bool is_reserved(unsigned tag) {
    return tag >= FIRST_RESERVED && tag < SAME_ONE_OPERAND_EXTENDED;
}

static unsigned locals_chopped(unsigned tag) {
    return tag > SAME_ONE_OPERAND_EXTENDED && tag < SAME_EXTENDED ? SAME_EXTENDED - tag : 0;
}

static enum value_type item_type(struct checker *checker, const uint8_t *item) {
    static const enum value_type plain[] = {VALUE_TOP,
                                            VALUE_INT,
                                            VALUE_FLOAT,
                                            VALUE_DOUBLE,
                                            VALUE_LONG,
                                            VALUE_NULL,
                                            VALUE_UNINITIALIZED_THIS};
    if (*item < COUNT_OF(plain)) return plain[*item];
    if (!item_has_operand(*item)) reject_map_format(checker, "bad verification type");
    unsigned operand = read_u2(item + 1);
    if (*item == ITEM_OBJECT) {
        if (constant_tag(checker->class, operand) != CONSTANT_CLASS)
            reject_map_format(checker, "bad class index");
        return class_constant_type(checker, operand);
    }
    const struct method *method = checker->method;
    if (operand >= method->code_length || !checker->marks[operand].starts_instruction ||
        method->code[operand] != OP_NEW)
        reject_format(checker, "StackMapTable format error: bad offset for Uninitialized");
    return VALUE_UNINITIALIZED + operand;
}

static void require_fit(struct checker *checker, bool fits) {
    if (!fits) reject_format(checker, "StackMapTable format error: bad type array size");
}

static void append_local(struct checker *checker, struct map_frame *map, enum value_type type) {
    struct map_local *local = ARENA_NEW(&checker->method_arena, struct map_local, 1);
    bool is_this = type == VALUE_UNINITIALIZED_THIS;
    *local = (struct map_local){
        map->last_local, type, is_this || (map->last_local && map->last_local->this_uninitialized)};
    map->last_local = local;
    map->frame.local_count++;
    map->frame.this_uninitialized |= is_this;
}

static void chop_locals(struct checker *checker, struct map_frame *map, unsigned count) {
    while (count) {
        require_fit(checker, map->last_local);
        if (!value_is_second_half(map->last_local->type)) count--;
        map->last_local = map->last_local->previous;
        map->frame.local_count--;
    }
    map->frame.this_uninitialized = map->last_local && map->last_local->this_uninitialized;
}

// Turns `map`, which holds the frame before `entry`, into the one that it describes.
static void apply_entry(struct checker *checker, struct map_frame *map,
                        const struct map_entry *entry) {
    struct type_frame *frame = &map->frame;
    if (entry->tag == FULL) *map = (struct map_frame){0};
    if (locals_chopped(entry->tag)) chop_locals(checker, map, locals_chopped(entry->tag));
    const uint8_t *item = entry->locals.first;
    for (unsigned i = 0; i < entry->locals.count; i++, item = next_item(item)) {
        enum value_type type = item_type(checker, item);
        append_local(checker, map, type);
        if (value_takes_two_slots(type)) append_local(checker, map, value_second_half(type));
    }
    require_fit(checker, frame->local_count <= checker->method->max_locals);

    frame->bci = entry->bci;
    frame->stack_count = 0;
    frame->stack = ARENA_NEW(&checker->method_arena, enum value_type, 2 * entry->operands.count);
    item = entry->operands.first;
    for (unsigned i = 0; i < entry->operands.count; i++, item = next_item(item)) {
        enum value_type type = item_type(checker, item);
        frame->stack[frame->stack_count++] = type;
        if (value_takes_two_slots(type))
            frame->stack[frame->stack_count++] = value_second_half(type);
        frame->this_uninitialized |= type == VALUE_UNINITIALIZED_THIS;
    }
    require_fit(checker, frame->stack_count <= checker->method->max_stack);
}

static void spread_locals(const struct map_frame *map, enum value_type *locals) {
    const struct map_local *local = map->last_local;
    for (unsigned i = map->frame.local_count; i--; local = local->previous) locals[i] = local->type;
}

// Valid until the next call.
static struct type_frame whole_frame(struct checker *checker, const struct map_frame *map) {
    struct type_frame frame = map->frame;
    frame.locals = checker->map_locals;
    spread_locals(map, frame.locals);
    return frame;
}

struct bytes stack_map_attribute(const struct checker *checker) {
    return attribute_find(checker->class, method_code_attributes(checker->method), "StackMapTable");
}

static void require_within_attribute(struct checker *checker, const struct map_reader *reader) {
    if (reader->overran) reject_map_format(checker, "access beyond the end of attribute");
}

void stack_map_read(struct checker *checker) {
    struct bytes attribute = stack_map_attribute(checker);
    checker->map_count = 0;
    if (!attribute.length) return;
    struct map_reader reader = {attribute.data, attribute.data + attribute.length, 0, false};
    unsigned count = take_u2(&reader), code_length = checker->method->code_length;
    require_within_attribute(checker, &reader);
    // Each frame has its own bci, so reading fails before there are more than code_length.
    checker->map = ARENA_NEW(&checker->method_arena, struct map_frame, MIN(count, code_length));

    struct map_frame map = {0};
    for (unsigned i = 0; i < checker->frame.local_count; i++)
        append_local(checker, &map, checker->frame.locals[i]);
    while (checker->map_count < count) {
        struct map_entry entry = take_entry(&reader);
        require_within_attribute(checker, &reader);
        if (is_reserved(entry.tag)) reject_map_format(checker, "reserved frame type");
        apply_entry(checker, &map, &entry);
        if (entry.bci >= code_length || !checker->marks[entry.bci].starts_instruction) {
            struct type_frame frame = whole_frame(checker, &map);
            reject(checker, &(struct fault){FAULT_BAD_FRAME, .frame = &frame},
                   "StackMapTable error: bad offset");
        }
        checker->map[checker->map_count++] = map;
        checker->marks[entry.bci].frame_number = (uint16_t)checker->map_count;
    }
    if (reader.at != reader.end) reject_map_format(checker, "wrong attribute size");
}

static void print_items(struct text *text, struct items items) {
    static const char names[][sizeof "UninitializedThis"] = {
        "Top",  "Integer",           "Float",  "Double",       "Long",
        "Null", "UninitializedThis", "Object", "Uninitialized"};
    const uint8_t *item = items.first;
    for (unsigned i = 0; i < items.count; i++, item = next_item(item)) {
        if (i) text_append_char(text, ',');
        if (*item < COUNT_OF(names))
            text_append(text, names[*item]);
        else
            text_printf(text, "BAD:%u", *item);
        if (item_has_operand(*item)) text_printf(text, "[#%u]", read_u2(item + 1));
    }
}

static const char *entry_name(unsigned tag) {
    if (tag < SAME_ONE_OPERAND) return "same_frame";
    if (tag < FIRST_RESERVED) return "same_locals_1_stack_item_frame";
    if (tag == SAME_ONE_OPERAND_EXTENDED) return "same_locals_1_stack_item_extended";
    if (tag < SAME_EXTENDED) return "chop_frame";
    if (tag == SAME_EXTENDED) return "same_frame_extended";
    return tag == FULL ? "full_frame" : "append_frame";
}

void stack_map_print(struct text *text, struct bytes attribute) {
    struct map_reader reader = {attribute.data, attribute.data + attribute.length, 0, false};
    for (unsigned count = take_u2(&reader); count && reader.at < reader.end; count--) {
        struct map_entry entry = take_entry(&reader);
        if (is_reserved(entry.tag)) return;
        text_printf(text, "    %s(@%u", entry_name(entry.tag), entry.bci);
        if (reader.overran) {
            text_append(text, "), output truncated, Stackmap exceeds table size.");
            return;
        }
        if (entry.tag == FULL)
            text_append(text, ",{");
        else if (locals_chopped(entry.tag))
            text_printf(text, ",%u", locals_chopped(entry.tag));
        else if (entry.locals.count || entry.operands.count)
            text_append_char(text, ',');
        print_items(text, entry.locals);
        if (entry.tag == FULL) text_append(text, "},{");
        print_items(text, entry.operands);
        text_append(text, entry.tag == FULL ? "})\n" : ")\n");
    }
}

// Returns the first index at which `from` cannot be assigned to `to`, or `count`.
static unsigned first_mismatch(struct checker *checker, const enum value_type *from,
                               const enum value_type *to, unsigned count) {
    count_steps(checker, count + 1);
    unsigned i = 0;
    while (i < count && is_assignable(checker, from[i], to[i])) i++;
    return i;
}

// `from` has the current locals. Where it does not match, this fills in all of `fault` but the
// frames.
static bool frame_matches(struct checker *checker, const struct type_frame *from,
                          struct map_frame *target, struct fault *fault) {
    const struct type_frame *to = &target->frame;
    if (from->stack_count != to->stack_count) {
        *fault = (struct fault){FAULT_DEPTH_MISMATCH, .bci = from->bci};
        return false;
    }
    if (target->matched_version != checker->locals_version) {
        const enum value_type *locals = whole_frame(checker, target).locals;
        unsigned at = first_mismatch(checker, from->locals, locals, to->local_count);
        if (at < to->local_count) {
            *fault = (struct fault){FAULT_WRONG_TYPE, to->bci,
                                    .found = {FROM_LOCAL, from->locals[at], at},
                                    .expected = {FROM_MAP_LOCAL, locals[at], at}};
            return false;
        }
        target->matched_version = checker->locals_version;
    }
    unsigned at = first_mismatch(checker, from->stack, to->stack, to->stack_count);
    if (at < to->stack_count) {
        *fault =
            (struct fault){FAULT_WRONG_TYPE, to->bci, .found = {FROM_OPERAND, from->stack[at], at},
                           .expected = {FROM_MAP_OPERAND, to->stack[at], at}};
        return false;
    }
    if (from->this_uninitialized && !to->this_uninitialized) {
        *fault = (struct fault){FAULT_FLAGS_MISMATCH, .bci = to->bci};
        return false;
    }
    return true;
}

enum edge { EDGE_FALL_THROUGH, EDGE_JUMP, EDGE_EXCEPTION };

static void check_edge(struct checker *checker, const struct type_frame *from, unsigned target_bci,
                       enum edge edge) {
    bool within = target_bci < checker->method->code_length;
    unsigned number = within ? checker->marks[target_bci].frame_number : 0;
    if (!number)
        reject(checker, &(struct fault){FAULT_MISSING_FRAME, .bci = from->bci},
               "Expecting a stackmap frame at branch target %d", (int)target_bci);
    struct fault fault;
    if (LIKELY(frame_matches(checker, from, &checker->map[number - 1], &fault))) return;

    struct type_frame target = whole_frame(checker, &checker->map[number - 1]);
    fault.frame = from;
    fault.map_frame = &target;
    if (edge == EDGE_JUMP)
        reject(checker, &fault, "Inconsistent stackmap frames at branch target %u", target_bci);
    if (edge == EDGE_EXCEPTION)
        reject(checker, &fault, "Stack map does not match the one at exception handler %u",
               target_bci);
    reject(checker, &fault, "Instruction type does not match stack map");
}

void stack_map_enter(struct checker *checker, struct map_frame *target, bool fell_through) {
    struct type_frame *frame = &checker->frame;
    const struct type_frame *map = &target->frame;
    if (fell_through) check_edge(checker, frame, map->bci, EDGE_FALL_THROUGH);
    count_steps(checker, MAX(frame->local_count, map->local_count));
    while (frame->local_count > map->local_count) frame->locals[--frame->local_count] = VALUE_TOP;
    frame->local_count = map->local_count;
    spread_locals(target, frame->locals);
    target->matched_version = ++checker->locals_version;
    checker->operands_before = frame->stack_count = map->stack_count;
    memcpy(frame->stack, map->stack, map->stack_count * sizeof *map->stack);
    frame->this_uninitialized = map->this_uninitialized;
}

void stack_map_check_jump(struct checker *checker, unsigned target_bci) {
    unsigned bci = checker->frame.bci;
    int offset = (int)(target_bci - bci);
    if (UNLIKELY(offset < -UINT16_MAX || offset > UINT16_MAX))
        reject(checker, &(struct fault){FAULT_BAD_FRAME, .frame = &checker->frame},
               "Illegal target of jump or branch (bci %u + offset %d)", bci, offset);
    check_edge(checker, &checker->frame, target_bci, EDGE_JUMP);
}

void stack_map_check_handlers(struct checker *checker, bool this_uninitialized) {
    const struct method *method = checker->method;
    unsigned count = method_handler_count(method), bci = checker->frame.bci;
    count_steps(checker, count);
    for (unsigned i = 0; i < count; i++) {
        struct exception_handler handler = method_handler(method, i);
        if (bci < handler.start_bci || bci >= handler.end_bci) continue;
        enum value_type caught = handler.class_index
                                     ? class_constant_type(checker, handler.class_index)
                                     : VALUE_THROWABLE;
        struct type_frame thrown = checker->frame;
        thrown.this_uninitialized = this_uninitialized;
        thrown.stack = &caught;
        thrown.stack_count = MIN(1, method->max_stack);
        if (!thrown.stack_count) reject_stack_depth(checker, FAULT_STACK_OVERFLOW, &thrown);
        check_edge(checker, &thrown, handler.handler_bci, EDGE_EXCEPTION);
    }
    checker->handlers_version = checker->locals_version;
}
