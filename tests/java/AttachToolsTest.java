// modes: default

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/** Drives jps, jstat, jcmd, jinfo and jstack, which themselves run on this VM, against a child. */
public class AttachToolsTest {
    static class Target {
        static final ReentrantLock EXPLICIT = new ReentrantLock();

        static void await(Thread thread, Thread.State state) {
            while (thread.getState() != state) Thread.yield();
        }

        static synchronized void holdMonitor(Thread other) {
            other.start();
            await(other, Thread.State.BLOCKED);
            EXPLICIT.lock();
        }

        static void holdExplicit() {
            EXPLICIT.lock();
            synchronized (Target.class) {
                throw new AssertionError("no deadlock");
            }
        }

        public static void main(String[] arguments) throws Exception {
            Thread right = new Thread(Target::holdExplicit, "right");
            Thread left = new Thread(() -> holdMonitor(right), "left");
            left.setDaemon(true);
            right.setDaemon(true);
            left.start();
            while (!EXPLICIT.hasQueuedThreads()) Thread.yield();
            await(left, Thread.State.WAITING);
            for (int i = 0; i < 3; i++) System.gc();
            System.out.println("ready");
            System.in.read();
        }
    }

    static String pid;
    static Path socket;

    static Child tool(String name, String... arguments) throws Exception {
        return Child.run(Map.of(), name, arguments);
    }

    static String request(String bytes) throws Exception {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            channel.write(ByteBuffer.wrap(bytes.getBytes()));
            channel.shutdownOutput();
            return new String(Channels.newInputStream(channel).readAllBytes());
        }
    }

    static Child command(String line) throws Exception {
        String[] reply = request("1\0jcmd\0" + line + "\0\0\0").split("\n", 2);
        return new Child(Integer.parseInt(reply[0]), reply[1]);
    }

    static void counters() throws Exception {
        tool("jps", "-lmv").exits(0).prints("^" + pid + " AttachToolsTest\\$Target argument .*-Xmn10m");
        tool("jstat", "-gc", pid).exits(0)
                .prints("^ *1024\\.0 +1024\\.0 +0\\.0 +0\\.0 +8192\\.0 +\\S+ +20480\\.0( +\\S+){7} +3 ");
        tool("jstat", "-gccause", pid).exits(0).prints("System\\.gc\\(\\) +No GC");
    }

    static void stacks() throws Exception {
        String monitor = "<0x\\w+> \\(a java.lang.Class for AttachToolsTest\\$Target\\)";
        tool("jstack", "-l", pid).exits(0).prints(
                "^\"right\" #\\d+ daemon prio=5 .* waiting for monitor entry.*\n.*State: BLOCKED.*\n"
                        + "\tat AttachToolsTest\\$Target.holdExplicit\\(AttachToolsTest.java:\\d+\\)\n"
                        + "\t- waiting to lock " + monitor,
                "holdMonitor\\(.*\n\t- locked " + monitor,
                "Unsafe.park\\(java.base@.*/Native Method\\)\n\t- parking to wait for  <",
                "Locked ownable synchronizers:\n\t- <.*ReentrantLock\\$NonfairSync",
                "^\"left\":\n  waiting for ownable synchronizer .*\n  which is held by \"right\"",
                "^Found 1 deadlock\\.$");
    }

    static void commands() throws Exception {
        tool("jcmd", pid, "help").exits(0).prints("^GC.run$", "^Thread.print$");
        tool("jinfo", "-flag", "MinHeapFreeRatio=25", pid).exits(0);
        tool("jinfo", "-flag", "MinHeapFreeRatio", pid).exits(0).prints("^-XX:MinHeapFreeRatio=25$");
        tool("jinfo", pid).exits(0).prints("^marker=set$", "-XX:MinHeapFreeRatio=25", "^java_command: ");
        command("GC.run").exits(0);
        // The counters are copied at intervals.
        while (!tool("jstat", "-gccause", pid).exits(0).output().contains("Diagnostic Command")) continue;
        command("VM.set_flag MinHeapFreeRatio 99").prints("must be less than or equal");
        command("VM.set_flag MaxHeapSize 1").prints("cannot be changed|only 'writeable'");
        command("VM.flags").exits(0).prints("-XX:MaxHeapSize=31457280", "-XX:MinHeapFreeRatio=25");
        command("VM.version").exits(0).prints("^JDK " + System.getProperty("java.version"));
        command("VM.command_line\nVM.uptime").exits(0).prints("^java_command: \\S+ argument$", "^[\\d.]+ s$");
        command("VM.system_properties").exits(0).prints("^marker=set$");
        command("VM.classloader_stats").exits(0).prints("AppClassLoader$", "<boot class loader>$");
        command("GC.heap_info").exits(0).prints("eden space 8192K");
        command("GC.finalizer_info").exits(0).prints("^No instances");
        command("ManagementAgent.status").exits(0).prints("^Agent: disabled");
        command("help 'Thread.print'").exits(0).prints("^\t-l : \\[optional\\]");
        command("absent").exits(-1).prints("Unknown diagnostic command");
        command("Thread.print -q").exits(-1).prints("Unknown argument '-q'");
        command("Thread.print -l=maybe").exits(-1).prints("Boolean parsing error");
        command("VM.set_flag").exits(-1).prints("'flag name' is mandatory");
    }

    /** Another user gets no answer, even if the socket's mode lets them connect. */
    static void strangers() throws Exception {
        Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw-rw-"));
        Process stranger = new ProcessBuilder("python3", "-c", """
                import os, socket, sys
                os.setuid(65534)
                client = socket.socket(socket.AF_UNIX)
                client.connect(sys.argv[1])
                try:
                    client.sendall(b"1\\0jcmd\\0help\\0\\0\\0")
                    sys.exit(len(client.recv(1)))
                except ConnectionError:
                    pass
                """, socket.toString()).inheritIO().start();
        Check.equal(0, stranger.waitFor());
    }

    static void badClients() throws Exception {
        Check.equal("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)));
        Check.equal("101\n", request("9\0jcmd\0help\0\0\0"));
        Check.equal("", request("1\0jcmd"));
        Check.matches("not recognized", request("1\0rubbish\0\0\0\0"));
        try (SocketChannel silent = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            command("VM.uptime").exits(0);
        }
        Check.equal("", request("x".repeat(4096)));
        if (System.getProperty("user.name").equals("root")) strangers();
        Files.delete(socket);
        tool("jcmd", pid, "VM.uptime").exits(0);
    }

    public static void main(String[] arguments) throws Exception {
        Process target = Child.start(Map.of(), "java", "-XX:+UseSerialGC", "-Xms30m", "-Xmx30m", "-Xmn10m",
                "-Dmarker=set", Target.class.getName(), "argument");
        BufferedReader output = new BufferedReader(new InputStreamReader(target.getInputStream()));
        Check.equal("ready", output.readLine());
        pid = Long.toString(target.pid());
        socket = Path.of("/tmp/.java_pid" + pid);
        Path counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), pid);

        Check.equal(0, new ProcessBuilder("sh", "-c", "kill -QUIT " + pid).start().waitFor());
        while (!output.readLine().equals("Found 1 deadlock.")) continue;
        counters();
        stacks();
        commands();
        badClients();

        target.getOutputStream().close();
        Check.equal(0, target.waitFor());
        Check.that(!Files.exists(socket) && !Files.exists(counters), "the VM removes its files");
    }
}
