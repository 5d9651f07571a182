// agent_commands.c: loading Java agents, and starting and stopping the JDK's JMX agent.
#include <string.h>

#include "jdk/jvmti/agents.h"
#include "jdk/library.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/string.h"
#include "tools/agent.h"
#include "tools/command.h"

// `argument` is ignored by a method that has no parameter.
static union slot call_agent(struct thread *thread, const char *name, const char *descriptor,
                             const char *argument) {
    HANDLE_SCOPE(thread);
    if (!jdk_module_load(thread, "jdk.management.agent")) return NO_RESULT;
    struct handle *text = handle_new(thread, string_from(thread, argument));
    if (thread->exception) return NO_RESULT;
    struct class *agent = class_require(thread, boot_loader, SYMBOL("jdk/internal/agent/Agent"));
    if (!agent) return NO_RESULT;
    struct method *method =
        class_declared_method(agent, symbol_from(name), symbol_from(descriptor));
    if (!method) throw_new(thread, JAVA_LANG(NoSuchMethodError), "%s", name);
    return CALL(thread, method, ref_slot(text->object));
}

void management_agent_start(struct thread *thread) {
    call_agent(thread, "startAgent", "()V", NULL);
}

// The agent checks the values, and has the defaults.
#define SETTING(name, description) \
    { name, description, .type = OPTION_STRING }

COMMAND(start, "ManagementAgent.start", "Start the remote management agent.",
        .options = COMMAND_OPTIONS(
            SETTING("config.file", "A file of these settings"),
            SETTING("jmxremote.host", "The address to listen on"),
            SETTING("jmxremote.port", "The port of the registry"),
            SETTING("jmxremote.rmi.port", "The port of the connector"),
            SETTING("jmxremote.ssl", "Whether the connector uses TLS"),
            SETTING("jmxremote.registry.ssl", "Whether the registry uses TLS"),
            SETTING("jmxremote.authenticate", "Whether clients must log in"),
            SETTING("jmxremote.password.file", "Users and their passwords"),
            SETTING("jmxremote.access.file", "Users and their rights"),
            SETTING("jmxremote.login.config", "A JAAS configuration entry"),
            SETTING("jmxremote.ssl.enabled.cipher.suites", "The TLS cipher suites"),
            SETTING("jmxremote.ssl.enabled.protocols", "The TLS protocols"),
            SETTING("jmxremote.ssl.need.client.auth", "Whether clients need certificates"),
            SETTING("jmxremote.ssl.config.file", "A file of key store settings"),
            SETTING("jmxremote.autodiscovery", "Whether to announce the agent by JDP"),
            SETTING("jdp.port", "The port for announcements"),
            SETTING("jdp.address", "The group for announcements"),
            SETTING("jdp.source_addr", "The address to announce from"),
            SETTING("jdp.ttl", "The time to live of announcements"),
            SETTING("jdp.pause", "The seconds between announcements"),
            SETTING("jdp.name", "The name to announce"))) {
    AUTO_TEXT settings = {0};
    for (unsigned index = 0; index < command_option_count(call->command); index++)
        if (call->values[index])
            text_printf(&settings, "%scom.sun.management.%s=%s", settings.length ? "," : "",
                        call->command->options[index].name, call->values[index]);
    call_agent(thread, "startRemoteManagementAgent", "(Ljava/lang/String;)V",
               text_string(&settings));
}

COMMAND(start_local, "ManagementAgent.start_local", "Start the local management agent.") {
    call_agent(thread, "startLocalManagementAgent", "()V", NULL);
}

COMMAND(stop, "ManagementAgent.stop", "Stop the remote management agent.") {
    call_agent(thread, "stopRemoteManagementAgent", "()V", NULL);
}

COMMAND(status, "ManagementAgent.status", "Print the state of the management agent.") {
    union slot result =
        call_agent(thread, "getManagementAgentStatus", "()Ljava/lang/String;", NULL);
    AUTO_FREE char *text = thread->exception ? NULL : string_to_utf8(result.ref);
    if (text) text_printf(call->out, "%s\n", text);
}

COMMAND(load, "JVMTI.agent_load", "Load a Java agent.",
        .options = COMMAND_OPTIONS({"library path", "The agent's jar", .type = OPTION_STRING,
                                    .positional = true, .mandatory = true},
                                   {"agent option", "The argument of its agentmain",
                                    .type = OPTION_STRING, .positional = true})) {
    const char *path = call->values[0], *option = call->values[1];
    bool is_jar = !strcmp(strrchr(path, '.') ?: "", ".jar");
    AUTO_FREE char *agent = xformat("%s%s%s", path, option ? "=" : "", option ?: "");
    agent_attach(thread, is_jar ? "instrument" : path, agent, call->out);
}
