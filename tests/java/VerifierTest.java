// modes: default stress
import java.util.ArrayList;
import java.util.List;

/** Each rule of the type checker, with the message that HotSpot gives for breaking it. */
public class VerifierTest {
    static final String INIT = "java/lang/Object.<init>:()V";

    static Assembler method(int version, String descriptor, String code) {
        return new Assembler(version).method("m", descriptor, 4, 4, code);
    }

    static Assembler method(String descriptor, String code) {
        return method(61, descriptor, code);
    }

    static Assembler constructor(String code) {
        return new Assembler(61).field("own", "I").method("<init>", "()V", 4, 4, code);
    }

    static void fails(Class<? extends LinkageError> error, Assembler built, String... parts) {
        String message = Check.thrown(error, built::load).getMessage();
        for (String part : parts) Check.that(message.contains(part), part + " in " + message);
    }

    static void rejects(Assembler built, String... parts) {
        fails(VerifyError.class, built, parts);
    }

    static void rejects(String code, String... parts) {
        rejects(method("()V", code), parts);
    }

    static void malformed(String code, String message) {
        fails(ClassFormatError.class, method("()V", code), message);
    }

    static void wholeReport() {
        Assembler built = method("(J)V", """
                a: fconst_0 fstore_2 b: ldc text iconst_0 ifeq c athrow
                c: {J,I|java/lang/String} return h: {|java/lang/Error} athrow
                catch a b h java/lang/Error""");
        Check.equal("""
                Inconsistent stackmap frames at branch target 9
                Exception Details:
                  Location:
                    T.m(J)V @9: return
                  Reason:
                    Type float (current frame, locals[2]) is not assignable to integer \
                (stack map, locals[2])
                  Current Frame:
                    bci: @5
                    flags: { }
                    locals: { long, long_2nd, float }
                    stack: { 'java/lang/String', integer }
                  Stackmap Frame:
                    bci: @9
                    flags: { }
                    locals: { long, long_2nd, integer }
                    stack: { 'java/lang/String' }
                  Bytecode:
                    0000000: 0b45 1202 0399 0004 bfb1 bf           \s
                  Exception Handler Table:
                    bci [0, 2] => handler: 10
                  Stackmap Table:
                    full_frame(@9,{Long,Integer},{Object[#4]})
                    full_frame(@10,{},{Object[#6]})
                """, Check.thrown(VerifyError.class, built::load).getMessage());
    }

    static void operands() {
        rejects("pop return", "Operand stack underflow", "Attempt to pop empty stack.");
        rejects("lconst_0 lconst_0 iconst_0", "Operand stack overflow", "Exceeded max stack size.");
        rejects("iconst_0 fconst_0 iadd", "Bad type on operand stack",
                "Type float (current frame, stack[1]) is not assignable to integer");
        rejects("lconst_0 dneg", "long (current frame, stack[0]) is not assignable to double");
        rejects("iconst_0 monitorenter", "is not assignable to reference type");
        rejects("ldc text athrow", "is not assignable to 'java/lang/Throwable'");
        for (String split : List.of("lconst_0 pop", "lconst_0 dup", "lconst_0 iconst_0 swap",
                     "lconst_0 iconst_0 dup_x1", "lconst_0 iconst_0 pop2", "lconst_0 iconst_0 dup2",
                     "lconst_0 iconst_0 iconst_0 dup_x2", "lconst_0 lconst_0 dup2_x1"))
            rejects(split, "Bad type on operand stack", "is not assignable to category1 type");
        rejects("iconst_0 {|top} pop", "Type top (current frame, stack[0])");
        rejects("iconst_0 iconst_0 {|top,top} pop2", "Bad type on operand stack in pop2");
    }

    static void locals() {
        rejects("iload_0", "Bad local variable type", "Type top (current frame, locals[0])");
        rejects("iload 4", "Local variable table overflow", "Local index 4 is invalid");
        rejects("lconst_0 lstore_3", "Local variable table overflow");
        rejects("iconst_0 istore_0 lload_0", "get long/double overflows locals");
        rejects("lconst_0 lstore_0 iconst_0 istore_1 lload_0", "Type top (current frame, locals[0])");
        rejects("lconst_0 lstore_1 dconst_0 dstore_0 lload_1", "locals: { double, double_2nd, top }");
        rejects("fconst_0 fstore_0 wide iinc #0 #1", "Bad local variable type", "@2: wide");
        rejects("iconst_0 astore_0", "is not assignable to reference type");
    }

    static void arrays() {
        rejects("iconst_1 newarray 8 iconst_0 iaload", "in iaload", "Type '[B'", "to '[I'");
        rejects("iconst_1 newarray 10 iconst_0 baload", "in baload", "Invalid type: '[I'");
        rejects("iconst_1 newarray 10 iconst_0 aaload", "Bad type on operand stack in aaload");
        rejects("ldc text iconst_0 lconst_0 lastore", "Bad type on operand stack in lastore");
        rejects("ldc text arraylength", "Bad type on operand stack in arraylength");
        rejects("iconst_1 newarray 12", "Illegal newarray instruction");
        rejects("new [I", "Illegal new instruction");
        rejects("iconst_1 anewarray " + "[".repeat(255) + "I", "more than 255 dimensions");
        rejects("iconst_1 iconst_1 multianewarray [I 2", "Illegal dimension in multianewarray");
        rejects("iconst_1 multianewarray T 1", "Illegal constant pool index in multianewarray");
    }

    static void controlFlow() {
        rejects("nop", "Control flow falls through code end", "@1: <invalid>");
        rejects("return return", "Expecting a stack map frame");
        rejects("goto a a: return", "Expecting a stackmap frame at branch target 3");
        rejects("goto 500", "Expecting a stackmap frame at branch target 500");
        rejects("iconst_0 {|} return", "Instruction type does not match stack map",
                "stack size doesn't match");
        rejects("jsr a a: {|} return", "Bad instruction: a8");
        rejects("255", "Bad instruction");
        rejects("sipush 1", "Bad instruction");
        rejects("wide nop #0", "Bad instruction");
        rejects("iconst_0 tableswitch pad $0 $-2147483648 $2147483647", "Bad instruction");
        rejects("iconst_0 lookupswitch pad >a $2 $5 >a $5 >a a: {|} return", "Bad lookupswitch");
        rejects("iconst_0 ireturn", "Method does not expect a return value");
        rejects(method("()J", "ldc text lreturn"), "is not assignable to long_2nd");
        rejects(method("()I", "return"), "Method expects a return value");
        rejects(method("()[I", "ldc text areturn"), "Bad return type", "(from method signature)");
    }

    static void handlers() throws Exception {
        rejects("a: return h: {|java/lang/String} return catch a h h java/lang/String",
                "Catch type is not a subclass of Throwable in exception handler 1");
        rejects("a: return h: {|java/lang/Error} athrow catch a h h any",
                "Stack map does not match the one at exception handler 1");
        malformed("sipush #0 return catch 1 3 3 any", "Illegal exception table start_pc 1");
        malformed("sipush #0 return catch 0 2 3 any", "Illegal exception table end_pc 2");
        malformed("sipush #0 return catch 0 3 2 any", "Illegal exception table handler_pc 2");
        // A store counts from the next instruction on.
        String handler = " h: {I|java/lang/Throwable} athrow catch a b h any";
        method("(I)V", "fconst_0 a: fstore_0 b: return" + handler).load();
        rejects(method("(I)V", "fconst_0 a: fstore_0 nop b: return" + handler), "handler 4");
        rejects(method("()V", "iconst_0 a: istore_0 b: return" + handler), "handler 3");
        // A range that opens inside another is checked although no local has changed.
        rejects("a: nop b: nop c: return g: {|java/lang/Throwable} athrow"
                + " h: {I|java/lang/Throwable} athrow catch a c g any catch b c h any", "handler 4");
    }

    static void stackMaps() {
        malformed("return map 0,1", "access beyond the end of attribute");
        malformed("return map 0,1,0,0", "wrong attribute size");
        malformed("return map 0,1,128,0,0", "reserved frame type");
        malformed("return map 0,1,64,9", "bad verification type");
        malformed("return map 0,1,64,7,0,0", "bad class index");
        malformed("return map 0,1,64,8,0,0", "bad offset for Uninitialized");
        malformed("return map 0,1,250,0,0", "bad type array size");
        malformed("{J,J,I|} return", "bad type array size");
        rejects("sipush #0 return map 0,1,1", "StackMapTable error: bad offset");
        // Chopping removes a whole long.
        rejects(method("(IJ)V", "nop lload_1 map 0,1,250,0,1"), "get long/double overflows locals");
    }

    static void constructors() throws Exception {
        rejects(constructor("return"), "Constructor must call super() or this() before return");
        rejects(constructor("aload_0 invokespecial java/lang/String.<init>:()V"), "Bad <init> method call");
        rejects(constructor("aload_0 getfield T.own:I"), "Type uninitializedThis");
        constructor("aload_0 iconst_0 putfield T.own:I aload_0 invokespecial " + INIT + " return").load();
        rejects(constructor("aload_0 iconst_0 putfield T.other:I"), "on operand stack in putfield");
        rejects(constructor("nop {|} return"), "flags are not assignable");
        rejects(constructor("a: aload_0 invokespecial " + INIT + " b: return"
                + " h: {|java/lang/Throwable} return catch a b h any"), "flags are not assignable");
        rejects("new java/lang/String invokespecial " + INIT, "Call to wrong <init> method",
                "Type 'java/lang/String'", "is not assignable to 'java/lang/Object'");
        rejects("ldc text invokespecial " + INIT, "Bad operand type when invoking <init>");
        rejects("new T checkcast T", "Type uninitialized 0");
        rejects("new T invokevirtual T.<init>:()V", "Illegal call to internal method");
        method("()Ljava/lang/Object;", "n: new java/lang/Object dup astore_0 {@n|@n} invokespecial "
                + INIT + " aload_0 areturn").load();
    }

    static void calls() {
        rejects("iconst_0 invokestatic T.m:(F)V", "is not assignable to float");
        rejects("aconst_null invokeinterface java/lang/Runnable.run:()V 2 0", "Inconsistent args count");
        rejects("aconst_null invokeinterface java/lang/Runnable.run:()V 1 1", "Fourth operand byte");
        rejects("aconst_null invokespecial java/lang/String.length:()I", "current class isn't assignable");
        rejects("ldc text invokespecial java/lang/Object.hashCode:()I", "is not assignable to 'T'");
        rejects("182 #0", "Illegal constant pool index 0 in class T");
        rejects("ldc text ldc2_w #2", "Illegal type at constant pool entry 2 in class T");
    }

    static void protectedMembers() throws Exception {
        String clone = " invokevirtual java/lang/Object.clone:()Ljava/lang/Object; return";
        rejects("ldc text" + clone, "Bad access to protected data in invokevirtual");
        method("([I)V", "aload_0" + clone).load();
        method("(LT;)V", "aload_0" + clone).load();
        String list = "java/util/AbstractList", count = " " + list + ".modCount:I return";
        new Assembler(61, list).method("m", "(LT;)V", 2, 1, "aload_0 getfield" + count).load();
        String other = "(Ljava/util/ArrayList;)V";
        rejects(new Assembler(61, list).method("m", other, 2, 1, "aload_0 getfield" + count),
                "Bad access to protected data in getfield");
        rejects(new Assembler(61, list).method("m", other, 2, 1, "aload_0 iconst_0 putfield" + count),
                "Bad access to protected data in putfield");
        rejects(new Assembler(61, list).method("m", "()V", 2, 0,
                        "new " + list + " invokespecial " + list + ".<init>:()V return"),
                "Bad access to protected <init> method");
    }

    static Assembler assignment(String from, String to) {
        return method("(" + from + ")" + to, "aload_0 areturn");
    }

    static List<String> loadedFor(String from, String to) throws Exception {
        List<String> names = new ArrayList<>();
        new Assembler.Loader() {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                if (!name.equals("java.lang.Object")) names.add(name);
                return super.loadClass(name);
            }
        }.run(assignment(from, to).bytes());
        return names;
    }

    static void assignability() throws Exception {
        Check.equal(List.of(), loadedFor("LMissing;", "LMissing;"));
        Check.equal(List.of(), loadedFor("[[LMissing;", "[Ljava/lang/Object;"));
        Check.equal(List.of("java.lang.Runnable"), loadedFor("LMissing;", "Ljava/lang/Runnable;"));
        Check.equal(List.of("java.lang.Number", "java.lang.Long"),
                loadedFor("[Ljava/lang/Long;", "[Ljava/lang/Number;"));
        Check.equal(List.of("java.lang.Cloneable"), loadedFor("[I", "Ljava/lang/Cloneable;"));
        fails(NoClassDefFoundError.class, assignment("LMissing;", "Ljava/lang/Number;"), "Missing");
        rejects(assignment("[I", "Ljava/lang/Runnable;"), "Bad return type");
        rejects(assignment("[I", "[Ljava/lang/Object;"), "Bad return type");
        rejects(assignment("[B", "[Z"), "Bad return type");
        rejects(assignment("Ljava/lang/Number;", "Ljava/lang/Long;"), "Bad return type");
    }

    static void oldVersions() throws Exception {
        rejects(method(49, "()V", "iconst_0 fneg"),
                "(class: T, method: m signature: ()V) Expecting to find float on stack");
        rejects(method(50, "()V", "iconst_0 fneg"), "Bad type on operand stack");
        for (int version : new int[] {49, 50}) {
            method(version, "()V", "goto a a: jsr b return b: astore_0 ret 0").load();
            rejects(method(version, "()V", "ldc text invokevirtual java/lang/Object.finalize:()V return"),
                    "Bad access to protected data");
            fails(NoClassDefFoundError.class,
                    method(version, "(LMissing;)Ljava/lang/Number;", "aload_0 areturn"), "Missing");
        }
    }

    public static void main(String[] args) throws Exception {
        wholeReport();
        operands();
        locals();
        arrays();
        controlFlow();
        handlers();
        stackMaps();
        constructors();
        calls();
        protectedMembers();
        assignability();
        oldVersions();
    }
}
