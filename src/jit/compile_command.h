// compile_command.h: -XX:CompileCommand, which singles out methods by name.
//
// A command is COMMAND,Class::method or COMMAND,Class.method, where `*` matches any text and a
// descriptor may follow. Newlines separate commands.
#pragma once

#include "class/class.h"

struct text;

enum compile_command {
    COMMAND_EXCLUDE, // also applies to a method that compileonly commands leave out
    COMMAND_COMPILE_ONLY,
    COMMAND_INLINE,
    COMMAND_DONT_INLINE,
    COMMAND_PRINT,
    COMMAND_COUNT
};

// Called before any compilation. Appends a line to `warnings` for each command that it ignores.
void compile_commands_parse(const char *commands, struct text *warnings);

bool compile_command_applies(enum compile_command command, const struct method *method);
