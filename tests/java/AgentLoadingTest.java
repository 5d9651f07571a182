// modes: default

import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.Map;

/** Each way of starting a Java agent, and each refusal. */
public class AgentLoadingTest {
    /** Its argument is OLD>NEW, which it replaces in the text of Program. */
    public static class Agent {
        public static void premain(String argument, Instrumentation instrumentation) {
            String[] change = argument.split(">");
            instrumentation.addTransformer(new ClassFileTransformer() {
                @Override
                public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                        ProtectionDomain domain, byte[] file) {
                    if (!name.endsWith("$Program")) return null;
                    String text = new String(file, StandardCharsets.ISO_8859_1);
                    return text.replace(change[0], change[1]).getBytes(StandardCharsets.ISO_8859_1);
                }
            });
        }

        public static void agentmain(String argument, Instrumentation instrumentation) {
            System.out.println("agentmain(" + argument + ")");
        }
    }

    public static class OnBootPath {}

    public static class Program {
        public static void main(String[] arguments) throws Exception {
            System.out.println("colour=red");
            if (arguments.length > 0) System.in.read();
            else System.out.println("loader=" + OnBootPath.class.getClassLoader());
        }
    }

    static final String PROGRAM = Program.class.getName(), AGENT = Agent.class.getName();

    static void atStart(String jar) throws Exception {
        Child.java("-javaagent:" + jar + "==red>=tan", "-javaagent:" + jar + "==tan>=sky", PROGRAM)
                .exits(0).prints("^colour=sky$", "^loader=null$");
        Child.run(Map.of("JAVA_TOOL_OPTIONS", "'-javaagent:" + jar + "==red>=tan'"), "java",
                "--limit-modules", "java.base", PROGRAM).exits(0).prints("^colour=tan$");
    }

    static void fromLauncher() throws Exception {
        String jar = Jars.write("launched.jar",
                Map.of(PROGRAM, Jars.classFile(Program.class), AGENT, Jars.classFile(Agent.class),
                        OnBootPath.class.getName(), Jars.classFile(OnBootPath.class)),
                "Main-Class: " + PROGRAM, "Launcher-Agent-Class: " + AGENT);
        Child.java("-jar", jar).exits(0).prints("^agentmain\\(\\)\ncolour=red$");
    }

    interface Session {
        void run(VirtualMachine target, BufferedReader output) throws Exception;
    }

    static void attach(String flag, Session session) throws Exception {
        Process process = Child.start(Map.of(), "java", "-XX:+StartAttachListener", flag, PROGRAM, "wait");
        try (BufferedReader output = process.inputReader()) {
            output.readLine();
            session.run(VirtualMachine.attach(Long.toString(process.pid())), output);
        } finally {
            process.getOutputStream().close();
        }
        Check.equal(0, process.waitFor());
    }

    static void whileRunning(String jar) throws Exception {
        attach("-XX:+EnableDynamicAgentLoading", (target, output) -> {
            target.loadAgent(jar, "first");
            Check.equal("agentmain(first)", output.readLine());
            Child.run(Map.of(), "jcmd", target.id(), "JVMTI.agent_load", "'" + jar + "'", "second")
                    .prints("^return code: 0$");
            Check.equal("agentmain(second)", output.readLine());
            Check.matches("JAR not found",
                    Check.thrown(AgentLoadException.class, () -> target.loadAgent("absent.jar")).getMessage());
            Check.matches("jdwp was not loaded: .* no native ones",
                    Check.thrown(AgentLoadException.class, () -> target.loadAgentLibrary("jdwp")).getMessage());
        });
        attach("-XX:-EnableDynamicAgentLoading", (target, output) -> Check.matches("not enabled",
                Check.thrown(AgentLoadException.class, () -> target.loadAgent(jar)).getMessage()));
    }

    static void refusals() throws Exception {
        Child.java("-javaagent:absent.jar", PROGRAM).exits(1).prints("manifest missing : absent.jar");
        Child.java("-javaagent:" + Jars.write("plain.jar", Map.of()), PROGRAM).exits(1).prints("Premain-Class");
        Child.java("-agentlib:jdwp=transport=dt_socket", PROGRAM).exits(1).prints("-agentlib:jdwp.*no debugger");
    }

    public static void main(String[] arguments) throws Exception {
        Jars.write("boot.jar", Map.of(OnBootPath.class.getName(), Jars.classFile(OnBootPath.class)));
        String jar = Jars.write("an agent.jar", Map.of(), "Premain-Class: " + AGENT, "Agent-Class: " + AGENT,
                "Boot-Class-Path: boot.jar");
        atStart(jar);
        fromLauncher();
        whileRunning(jar);
        refusals();
    }
}
