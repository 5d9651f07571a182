// modes: default

/** A fault prints the signal, the thread, and its Java and native frames, and then aborts. */
public class CrashReportTest {
    static final int ABORTED = 128 + 6;

    static native void storeAt(long address);

    static native int overflow(int depth);

    static void crash(String how) {
        if (how.equals("store")) storeAt(24);
        else overflow(0);
    }

    static Child child(String mode, String how) throws Exception {
        return Child.java(mode, "-Djava.library.path=" + System.getProperty("java.library.path"),
                "CrashReportTest", how).exits(ABORTED);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            System.loadLibrary("CrashReportTest");
            new Thread(() -> crash(arguments[0]), "the victim").start();
            return;
        }
        for (String mode : new String[] {"-Xint", "-Xcomp"})
            child(mode, "store").omits("a further fault").prints(
                    "^#  SIGSEGV .* address=0x18$", "^Thread \"the victim\"",
                    "CrashReportTest.storeAt\\(J\\)V\n.*CrashReportTest.crash\\(.* line=12$",
                    "java.lang.Thread.run",
                    "\\[libCrashReportTest.so\\+0x\\p{XDigit}+\\] store_in_static_function$",
                    "\\] Java_CrashReportTest_storeAt$");
        child("-Xint", "overflow").prints("Its native stack overflowed", "CrashReportTest.overflow");
    }
}
