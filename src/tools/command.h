// command.h: diagnostic commands, which jcmd, the other attaching tools and JMX all run.
//
// A file defines a command where its subject is, with COMMAND. A command appends to `out`, and
// fails by throwing.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

enum command_option_type { OPTION_BOOLEAN, OPTION_STRING, OPTION_INT };

struct command_option {
    const char *name; // NULL ends the list
    const char *description;
    enum command_option_type type;
    const char *default_value; // may be NULL
    bool positional;           // given by its place, and not as name=value
    bool mandatory;
};

struct command_call {
    const struct command *command;
    const char *
        *values; // by the index of the option, checked against its type; NULL if it has none
    struct text *out;
};

struct command {
    const char *name;
    void (*run)(struct thread *thread, const struct command_call *call);
    const char *description;
    const char *impact; // NULL is "Low"
    const struct command_option *options;
};

// COMMAND(function, "VM.uptime", "Print the uptime.", .options = ...) { ... thread, call ... }
#define COMMAND(function, name, ...)                                               \
    static void function(struct thread *thread, const struct command_call *call);  \
    __attribute__((used, section("tenure_commands"),                               \
                   aligned(8))) static const struct command function##_command = { \
        name, function, .description = __VA_ARGS__};                               \
    static void function(UNUSED struct thread *thread, UNUSED const struct command_call *call)

#define COMMAND_OPTIONS(...) ((const struct command_option[]){__VA_ARGS__, {0}})

// The linker gathers the commands, in no order.
extern const struct command first_command[] __asm__("__start_tenure_commands");
extern const struct command commands_end[] __asm__("__stop_tenure_commands");

// NULL if there is none.
const struct command *command_find(const char *name);
unsigned command_option_count(const struct command *command);
const char *command_option_type_name(enum command_option_type type);

const char *command_string(const struct command_call *call, const char *option);
bool command_boolean(const struct command_call *call, const char *option);
int64_t command_integer(const struct command_call *call, const char *option);

// These throw IllegalArgumentException for an unknown command or a bad argument.

// Runs one command for each line, whose words are split at spaces outside quotes.
void commands_execute(struct thread *thread, const char *lines, struct text *out);
// `words` is the command's name, its arguments and NULL.
void command_run(struct thread *thread, const char *const *words, struct text *out);
