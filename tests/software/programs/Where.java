import java.util.Arrays;

/** Says which VM runs it, from where, and with what arguments. */
public class Where {
    public static void main(String[] arguments) {
        System.out.println(System.getProperty("java.vm.name") + " " + System.getProperty("java.home") + " "
                + Arrays.toString(arguments));
    }
}
