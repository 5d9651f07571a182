#include "jdk/tools.h"

#include "base/parse.h"
#include "jdk/arguments.h"
#include "jdk/jvmti/agents.h"
#include "runtime/vm.h"
#include "tools/agent.h"
#include "tools/attach.h"
#include "tools/management/pools.h"
#include "tools/perf_data.h"

static bool wants_management_agent(void) {
    for (uint32_t index = 0; index < vm.arguments->properties.count; index++)
        if (skip_prefix(vm.arguments->properties.items[index].key, "com.sun.management"))
            return true;
    return false;
}

void tools_start(struct thread *thread) {
    pools_start();
    vm_at_exit(perf_data_remove_file);
    if (vm.flags.UsePerfData) perf_counters_start();
    if (!vm.flags.DisableAttachMechanism) {
        // A killed process with this pid may have left a socket, which tools would take for ours.
        attach_remove_socket();
        vm_at_exit(attach_remove_socket);
        // Under -Xrs there is no SIGQUIT to ask with.
        if (vm.flags.StartAttachListener || vm.flags.ReduceSignalUsage) attach_listen(thread);
    }
    agents_start(thread);
    if (!thread->exception && wants_management_agent()) management_agent_start(thread);
}
