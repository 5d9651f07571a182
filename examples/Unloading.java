import java.net.URL;
import java.net.URLClassLoader;

/** A class is unloaded only when its loader, its Class and all of its instances are unreachable. */
public class Unloading {
    public static class Plugin {}

    static Object instance;

    static void load() throws Exception {
        URL[] path = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            instance = loader.loadClass("Unloading$Plugin").getConstructor().newInstance();
        }
    }

    public static void main(String[] arguments) throws Exception {
        load();
        System.out.println("collecting while an instance lives");
        System.gc();
        instance = null;
        System.out.println("collecting without it");
        System.gc();
    }
}
