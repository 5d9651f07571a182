// modes: default
/** The type checker gives up on a method with 8,000 stores, 2,000 handlers and 8,000 locals. */
public class VerifierLimitTest {
    public static void main(String[] args) {
        StringBuilder code = new StringBuilder("a:");
        code.append(" iconst_0 istore_0 fconst_0 fstore_0".repeat(4000)).append(" b: return");
        for (int i = 0; i < 2000; i++) code.append(" h%1$d: athrow catch a b h%1$d any".formatted(i));
        // A full frame of unusable locals at the first handler, and the same locals at the rest.
        code.append(" map 7,208,255,62,129,31,64" + ",0".repeat(8000) + ",0,1,0" + ",64,0".repeat(1999));
        Assembler built = new Assembler(61).method("m", "()V", 1, 8000, code.toString());
        Check.matches("^Method is too complex to verify$",
                Check.thrown(VerifyError.class, built::load).getMessage());
    }
}
