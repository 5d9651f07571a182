// modes: default
// javac: --add-modules jdk.jcmd --add-exports jdk.jcmd/sun.tools.jstat=ALL-UNNAMED
// javac: --add-exports jdk.internal.jvmstat/sun.jvmstat.monitor=ALL-UNNAMED
// flags: --add-modules jdk.jcmd --add-exports jdk.jcmd/sun.tools.jstat=ALL-UNNAMED
// flags: --add-exports jdk.internal.jvmstat/sun.jvmstat.monitor=ALL-UNNAMED

import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import sun.jvmstat.monitor.MonitoredHost;
import sun.jvmstat.monitor.MonitoredVm;
import sun.tools.jstat.Arguments;
import sun.tools.jstat.OptionOutputFormatter;

/** Under each collector, jmap, every mode of jstat, and JMX report what a child really did. */
public class CollectorToolsTest {
    static final List<String> JSTAT_MODES = List.of("class", "compiler", "gc", "gccapacity", "gccause",
            "gcmetacapacity", "gcnew", "gcnewcapacity", "gcold", "gcoldcapacity", "gcutil", "printcompilation");

    record Item(Item next) {}

    static class Target {
        static Item kept, dropped;
        static Target[] large = new Target[1 << 20]; // several of G1's regions

        public static void main(String[] arguments) throws Exception {
            for (int i = 0; i < 100_000; i++) {
                kept = new Item(kept);
                dropped = new Item(null);
            }
            dropped = null;
            for (int i = 0; i < 3; i++) System.gc();
            System.out.println("ready");
            System.in.read();
        }
    }

    /** Calls jstat's own formatter, since sixty runs of the command would take long. */
    static Map<String, String> jstat(String mode, String pid) throws Exception {
        Arguments arguments = new Arguments(new String[] {"-" + mode, pid});
        MonitoredVm vm = MonitoredHost.getMonitoredHost(arguments.vmId()).getMonitoredVm(arguments.vmId());
        OptionOutputFormatter formatter = new OptionOutputFormatter(vm, arguments.optionFormat());
        String[] names = formatter.getHeader().trim().split(" +");
        String[] values = formatter.getRow().trim().split(" +");
        Map<String, String> row = new HashMap<>();
        for (int i = 0; i < Math.min(names.length, values.length); i++) row.put(names[i], values[i]);
        return row;
    }

    static void counters(String pid, String collector) throws Exception {
        while (!jstat("gc", pid).get("FGC").equals("3")) Thread.sleep(10);
        Map<String, String> all = new HashMap<>();
        for (String mode : JSTAT_MODES) {
            Map<String, String> row = jstat(mode, pid);
            if (mode.startsWith("gc") && !mode.equals("gcnew")) Check.equal("3", row.get("FGC"));
            all.putAll(row);
        }
        Check.equal("System.gc()", all.get("LGCC"));
        double oldKilobytes = Double.parseDouble(all.get("OU"));
        Check.that(oldKilobytes > 4096 + 1500 && oldKilobytes < 8192, "what was kept is in old: " + all);
        for (String column : "Loaded EC OC OGC OGCMX NGC NGCMX ECMX MC MU MTT O M".split(" "))
            Check.that(Double.parseDouble(all.get(column)) > 0, column + " in " + all);
        Check.that(Double.parseDouble(all.get("OGCMN")) <= Double.parseDouble(all.get("OGC")), "old's least size");
        if (collector.equals("G1")) Check.equal("65536.0", all.get("NGCMX"));
        else Check.equal(65536.0, Double.parseDouble(all.get("NGCMX")) + Double.parseDouble(all.get("OGCMX")));
        Check.equal(collector.matches("G1|ConcMarkSweep"), !all.get("CGC").equals("-"));
    }

    static void heap(String pid) throws Exception {
        Child.run(Map.of(), "jmap", "-histo:live", pid).exits(0).prints(
                " 100000 +1600000  CollectorToolsTest.Item$", " 1 +4194320  \\[LCollectorToolsTest.Target;$");
        Path file = Path.of(pid + ".hprof");
        Child.run(Map.of(), "jmap", "-dump:live,file=" + file, pid).exits(0);
        HeapDumpTest.Dump dump = new HeapDumpTest.Dump(Files.readAllBytes(file));
        Check.equal(100_000, dump.instances.get(dump.classes.get("CollectorToolsTest$Item")).size());
    }

    static String command(MBeanServerConnection server, String name, String... options) throws Exception {
        return (String) server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), name,
                new Object[] {options}, new String[] {String[].class.getName()});
    }

    static void beans(String address, String collectors) throws Exception {
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            TreeSet<String> names = new TreeSet<>();
            for (var bean : ManagementFactory.getPlatformMXBeans(server, GarbageCollectorMXBean.class))
                names.add(bean.getName());
            Check.equal(collectors, String.join(", ", names));
            Check.matches(" 100000 +1600000  CollectorToolsTest.Item$", command(server, "gcClassHistogram", "-all"));
            Check.matches("static CollectorToolsTest.Target.kept -> ", command(server, "gcRetainers"));
        }
    }

    static void remoteAgent(String pid, String collectors) throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        String address = "service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi";
        Child.run(Map.of(), "jcmd", pid, "ManagementAgent.start", "jmxremote.host=127.0.0.1", "jmxremote.port=" + port,
                "jmxremote.ssl=false", "jmxremote.authenticate=false").exits(0);
        beans(address, collectors);
        Child.run(Map.of(), "jcmd", pid, "ManagementAgent.status").exits(0).prints("^Agent: enabled", "port = " + port);
        Child.run(Map.of(), "jcmd", pid, "ManagementAgent.stop").exits(0);
        Check.thrown(IOException.class, () -> beans(address, collectors));
    }

    static void inspect(String collector, String beanNames) throws Exception {
        Process target = Child.start(Map.of(), "java", "-XX:+Use" + collector + "GC", "-Xms64m", "-Xmx64m",
                "-Djava.rmi.server.hostname=127.0.0.1", Target.class.getName());
        Check.equal("ready", target.inputReader().readLine());
        String pid = Long.toString(target.pid());
        counters(pid, collector);
        heap(pid);
        if (collector.equals("G1")) {
            remoteAgent(pid, beanNames);
        } else {
            VirtualMachine attached = VirtualMachine.attach(pid);
            beans(attached.startLocalManagementAgent(), beanNames);
            attached.detach();
        }
        target.getOutputStream().close();
        Check.equal(0, target.waitFor());
    }

    public static void main(String[] arguments) throws Exception {
        inspect("Serial", "Copy, MarkSweepCompact");
        inspect("ParNew", "MarkSweepCompact, ParNew");
        inspect("Parallel", "PS MarkSweep, PS Scavenge");
        inspect("ConcMarkSweep", "ConcurrentMarkSweep, ParNew");
        inspect("G1", "G1 Old Generation, G1 Young Generation");
    }
}
