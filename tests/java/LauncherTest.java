// modes: default

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Each way of starting a program, from a folder with a space and another script in its name. */
public class LauncherTest {
    static final Path FOLDER = Path.of("my программа");
    static final String GREETER = """
            package greeting;\r
            public class Greeter {\r
                public static void main(String[] arguments) {\r
                    System.out.println(arguments[0] + " from " + System.getProperty("java.vm.name")\r
                            + " in " + Greeter.class.getModule().getName());\r
                    System.exit(7);\r
                }\r
            }\r
            """;

    static String path(String name) {
        return FOLDER.resolve(name).toString();
    }

    static void greets(String module, String... arguments) throws Exception {
        Child.java(arguments).exits(7).prints("^héllo from Tenure 64-Bit Server VM in " + module + "$");
    }

    public static void main(String[] arguments) throws Exception {
        Child.java("-version").exits(0).prints("^Tenure 64-Bit Server VM \\(build .*, mixed mode\\)$");
        Child.java("-server", "-Xint", "-version").exits(0).prints("interpreted mode");
        Child.java("-client", "-version").exits(0).prints("Tenure 64-Bit Server VM");

        Files.createDirectory(FOLDER);
        Files.writeString(FOLDER.resolve("Greeter.java"), GREETER);
        Files.writeString(FOLDER.resolve("module-info.java"), "module greeting {}");
        greets("null", path("Greeter.java"), "héllo");

        Child.run(Map.of(), "javac", "-d", path("classes"), path("Greeter.java"), path("module-info.java"))
                .exits(0);
        greets("null", "-cp", path("classes"), "greeting.Greeter", "héllo");
        greets("greeting", "-p", path("classes"), "-m", "greeting/greeting.Greeter", "héllo");

        Child.run(Map.of(), "jar", "cfe", path("a.jar"), "greeting.Greeter", "-C", path("classes"), "greeting")
                .exits(0);
        greets("null", "-jar", path("a.jar"), "héllo");
        greets("null", "-Xbootclasspath/a:" + path("a.jar"), "greeting.Greeter", "héllo");
        greets("null", "-Xbootclasspath/a:absent:" + path("classes"), "greeting.Greeter", "héllo");
        greets("java.logging", "--patch-module", "java.logging=" + path("a.jar"), "greeting.Greeter", "héllo");
    }
}
