// attach.h: the socket through which jcmd, jinfo, jmap, jstack and JMX clients reach the VM.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

enum { ATTACH_ARGUMENT_COUNT = 3 };

// Starts the Attach Listener thread, or has it make its socket again if that was deleted.
void attach_listen(struct thread *thread);
void attach_remove_socket(void);

// Does what one request asks, and appends the reply's text. Returns false if that is an error.
bool attach_perform(struct thread *thread, const char *operation,
                    const char *const arguments[ATTACH_ARGUMENT_COUNT], struct text *out);
