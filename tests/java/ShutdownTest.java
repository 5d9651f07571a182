// modes: default
// javac: -XDignore.symbol.file

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** The ways in which the VM ends, the hooks that then run, and signals that Java code handles. */
public class ShutdownTest {
    static class Program {
        public static void main(String[] arguments) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
            Thread main = Thread.currentThread();
            Thread spinner = new Thread(() -> {
                while (true) new int[100].clone();
            });
            spinner.setDaemon(true);
            spinner.start();
            switch (arguments[0]) {
                case "exit" -> System.exit(3);
                case "halt" -> Runtime.getRuntime().halt(4);
                case "throw" -> throw new IllegalStateException("uncaught");
                case "outlive" -> new Thread(() -> {
                    while (main.isAlive()) Thread.yield();
                    System.out.println("after main");
                }).start();
                default -> {
                    System.out.println("ready");
                    Thread.sleep(Long.MAX_VALUE);
                }
            }
        }
    }

    static Child ending(String how) throws Exception {
        return Child.java(Program.class.getName(), how);
    }

    static Child terminated(String option) throws Exception {
        Process process = Child.start(Map.of(), "java", option, Program.class.getName(), "wait");
        BufferedReader output = new BufferedReader(new InputStreamReader(process.getInputStream()));
        Check.equal("ready", output.readLine());
        process.toHandle().destroy();
        String rest = output.lines().collect(Collectors.joining("\n"));
        return new Child(process.waitFor(), rest);
    }

    static void handlers() throws Exception {
        Signal signal = new Signal("USR1");
        Check.equal(10, signal.getNumber());
        Semaphore handled = new Semaphore(0);
        SignalHandler handler = received -> handled.release(received.equals(signal) ? 1 : 0);
        Check.same(SignalHandler.SIG_DFL, Signal.handle(signal, handler));
        for (int i = 0; i < 3; i++) Signal.raise(signal);
        handled.acquire(3);
        Check.same(handler, Signal.handle(signal, SignalHandler.SIG_IGN));

        Check.thrown(IllegalArgumentException.class, () -> new Signal("ABSENT"));
        for (String reserved : new String[] {"QUIT", "SEGV", "KILL"})
            Check.thrown(IllegalArgumentException.class, () -> Signal.handle(new Signal(reserved), handler));
    }

    static void brokenPipe() throws Exception {
        var pipe = java.nio.channels.Pipe.open();
        pipe.source().close();
        Check.thrown(java.io.IOException.class, () -> pipe.sink().write(java.nio.ByteBuffer.allocate(1)));
    }

    public static void main(String[] arguments) throws Exception {
        ending("exit").exits(3).prints("^hook$");
        ending("halt").exits(4).omits("hook");
        ending("throw").exits(1).prints("IllegalStateException: uncaught[\\s\\S]*^hook$");
        ending("outlive").exits(0).prints("^after main\nhook$");
        terminated("-Xss1m").exits(128 + 15).prints("^hook$");
        terminated("-Xrs").exits(128 + 15).omits("hook");
        handlers();
        brokenPipe();
    }
}
