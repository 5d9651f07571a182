// tools.h: what the rest of the VM needs of src/tools, which defines these functions.
#pragma once

#include "runtime/thread.h"

// At the end of boot: makes the VM visible to jps, jstat and the tools that attach.
void tools_start(struct thread *thread);

// On SIGQUIT. If a tool sent it, starts listening for that tool and returns true.
bool attach_answer_signal(struct thread *thread);
