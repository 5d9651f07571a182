// agent.h: the JMX agent.
#pragma once

#include "runtime/thread.h"

// Starts it as the com.sun.management properties say.
void management_agent_start(struct thread *thread);
