// agents.h: loading Java agents, which the JDK's libinstrument starts and serves.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

// Runs the premain method of each -javaagent, in order, or fails to start.
void agents_start(struct thread *thread);

// Loads an agent into the running VM, and reports as attaching tools expect. `library` is
// "instrument", for which `options` is JAR or JAR=OPTIONS; any other is refused.
bool agent_attach(struct thread *thread, const char *library, const char *options,
                  struct text *out);
