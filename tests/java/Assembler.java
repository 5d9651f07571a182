import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;

/**
 * Builds a class named T with any code at all, valid or not. Code is a list of words:
 *
 * <pre>
 * iadd                  an opcode, with its operand if that is a label or a constant:
 *                       goto end, new java/lang/Object, getfield T.x:I, ldc text
 * 7  #7  $7             one, two or four bytes
 * end:                  a label
 * pad  &gt;end             a switch's padding, and one of its targets
 * {I,T|null}            a stack map frame, locals|operands: I F J D top null this, @label for an
 *                       uninitialized object, or a class
 * catch from to at type a handler; the type may be any
 * map 1,2,3             the whole StackMapTable, as bytes
 * </pre>
 */
final class Assembler {
    private static final List<String> OPCODES = readOpcodes();
    private static final List<String> PLAIN_TYPES = List.of("top", "I", "F", "D", "J", "null", "this");

    private static final class Bytes extends ByteArrayOutputStream {
        Bytes u1(int value) {
            write(value);
            return this;
        }

        Bytes u2(int value) {
            return u1(value >> 8).u1(value);
        }

        Bytes u4(int value) {
            return u2(value >> 16).u2(value);
        }

        Bytes add(Bytes more) {
            write(more.buf, 0, more.count);
            return this;
        }
    }

    /** A class file's list, which is written after its count. */
    private static final class Table {
        final Bytes bytes = new Bytes();
        int count;

        Bytes next() {
            count++;
            return bytes;
        }

        Bytes counted() {
            return new Bytes().u2(count).add(bytes);
        }
    }

    private final int version;
    private final String superclass;
    private final Map<String, Integer> constantIndices = new HashMap<>();
    private final Bytes constants = new Bytes();
    private final Table fields = new Table(), methods = new Table();

    Assembler(int version) {
        this(version, "java/lang/Object");
    }

    Assembler(int version, String superclass) {
        this.version = version;
        this.superclass = superclass;
    }

    private static List<String> readOpcodes() {
        List<String> names = new ArrayList<>();
        try {
            Path table = Path.of(System.getProperty("test.source"), "../../src/class/bytecode.def");
            for (String line : Files.readAllLines(table))
                if (line.startsWith("OPCODE(")) names.add(line.split("\"")[1]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return names;
    }

    private int constant(Bytes entry) {
        String key = entry.toString(StandardCharsets.ISO_8859_1);
        if (constantIndices.putIfAbsent(key, constantIndices.size() + 1) == null)
            constants.add(entry);
        return constantIndices.get(key);
    }

    private int utf8(String text) {
        Bytes entry = new Bytes().u1(1).u2(text.length());
        entry.writeBytes(text.getBytes(StandardCharsets.US_ASCII));
        return constant(entry);
    }

    private int classConstant(String name) {
        return constant(new Bytes().u1(7).u2(utf8(name)));
    }

    private int member(int tag, String word) {
        int dot = word.indexOf('.'), colon = word.indexOf(':');
        int nameAndType = constant(new Bytes().u1(12).u2(utf8(word.substring(dot + 1, colon)))
                .u2(utf8(word.substring(colon + 1))));
        return constant(new Bytes().u1(tag).u2(classConstant(word.substring(0, dot))).u2(nameAndType));
    }

    private Bytes attribute(String name, Bytes body) {
        return new Bytes().u2(utf8(name)).u4(body.size()).add(body);
    }

    private final class Code {
        final Map<String, Integer> labels;
        final Bytes code = new Bytes();
        final Table handlers = new Table(), frames = new Table();
        Bytes rawMap;
        int opcodeAt, nextFrameAt;

        Code(Map<String, Integer> labels, String source) {
            this.labels = labels;
            Iterator<Object> words = new StringTokenizer(source).asIterator();
            while (words.hasNext()) assemble((String) words.next(), words);
        }

        int label(Object name) {
            String word = (String) name;
            return Character.isDigit(word.charAt(0)) ? Integer.parseInt(word)
                                                     : labels.getOrDefault(word, 0);
        }

        void assemble(String word, Iterator<Object> words) {
            String rest = word.substring(1);
            if (word.endsWith(":")) {
                labels.put(word.substring(0, word.length() - 1), code.size());
            } else if (word.equals("pad")) {
                while (code.size() % 4 != 0) code.u1(0);
            } else if (word.equals("catch")) {
                Bytes row = handlers.next();
                for (int i = 0; i < 3; i++) row.u2(label(words.next()));
                String type = (String) words.next();
                row.u2(type.equals("any") ? 0 : classConstant(type));
            } else if (word.equals("map")) {
                rawMap = new Bytes();
                for (String value : ((String) words.next()).split(","))
                    rawMap.u1(Integer.parseInt(value));
            } else if (Character.isLetter(word.charAt(0))) {
                instruction(word, words);
            } else {
                switch (word.charAt(0)) {
                    case '#' -> code.u2(Integer.parseInt(rest));
                    case '$' -> code.u4(Integer.parseInt(rest));
                    case '>' -> code.u4(label(rest) - opcodeAt);
                    case '{' -> frame(rest.substring(0, rest.length() - 1));
                    default -> code.u1(Integer.parseInt(word));
                }
            }
        }

        void instruction(String name, Iterator<Object> words) {
            Check.that(OPCODES.contains(name), name + " is an opcode");
            opcodeAt = code.size();
            code.u1(OPCODES.indexOf(name));
            switch (name) {
                case "goto_w", "jsr_w" -> code.u4(label(words.next()) - opcodeAt);
                case "new", "anewarray", "multianewarray", "checkcast", "instanceof" ->
                    code.u2(classConstant((String) words.next()));
                case "getstatic", "putstatic", "getfield", "putfield" ->
                    code.u2(member(9, (String) words.next()));
                case "invokevirtual", "invokespecial", "invokestatic" ->
                    code.u2(member(10, (String) words.next()));
                case "invokeinterface" -> code.u2(member(11, (String) words.next()));
                case "ldc" -> code.u1(constant(new Bytes().u1(8).u2(utf8((String) words.next()))));
                default -> {
                    if (name.startsWith("if") || name.equals("goto") || name.equals("jsr"))
                        code.u2(label(words.next()) - opcodeAt);
                }
            }
        }

        void frame(String text) {
            Bytes frame = frames.next().u1(255).u2(code.size() - nextFrameAt);
            nextFrameAt = code.size() + 1;
            for (String half : text.split("\\|", -1)) {
                Table types = new Table();
                for (String type : half.isEmpty() ? new String[0] : half.split(",")) {
                    if (PLAIN_TYPES.contains(type)) types.next().u1(PLAIN_TYPES.indexOf(type));
                    else if (type.startsWith("@")) types.next().u1(8).u2(label(type.substring(1)));
                    else types.next().u1(7).u2(classConstant(type));
                }
                frame.add(types.counted());
            }
        }
    }

    Assembler field(String name, String descriptor) {
        fields.next().u2(Modifier.PUBLIC).u2(utf8(name)).u2(utf8(descriptor)).u2(0);
        return this;
    }

    /** The method is static unless it is a constructor. */
    Assembler method(String name, String descriptor, int maxStack, int maxLocals, String source) {
        Code code = new Code(new Code(new HashMap<>(), source).labels, source);
        Table attributes = new Table();
        if (code.rawMap != null || code.frames.count > 0)
            attributes.next().add(attribute("StackMapTable",
                    code.rawMap != null ? code.rawMap : code.frames.counted()));
        Bytes body = new Bytes().u2(maxStack).u2(maxLocals).u4(code.code.size()).add(code.code)
                .add(code.handlers.counted()).add(attributes.counted());
        int access = name.equals("<init>") ? Modifier.PUBLIC : Modifier.PUBLIC | Modifier.STATIC;
        methods.next().u2(access).u2(utf8(name)).u2(utf8(descriptor)).u2(1).add(attribute("Code", body));
        return this;
    }

    byte[] bytes() {
        Bytes rest = new Bytes().u2(0x21).u2(classConstant("T")).u2(classConstant(superclass)).u2(0)
                .add(fields.counted()).add(methods.counted()).u2(0);
        return new Bytes().u4(0xcafebabe).u4(version).u2(constantIndices.size() + 1).add(constants)
                .add(rest).toByteArray();
    }

    static class Loader extends ClassLoader {
        /** Defines, verifies and initializes a class. */
        Class<?> run(byte[] bytes) throws ClassNotFoundException {
            return Class.forName(defineClass(null, bytes, 0, bytes.length).getName(), true, this);
        }
    }

    Class<?> load() throws ClassNotFoundException {
        return new Loader().run(bytes());
    }

    /** Calls a static method of a class that this has built, and throws what it throws. */
    static Object call(Class<?> built, String name, Object... arguments) throws Throwable {
        Method method = Arrays.stream(built.getDeclaredMethods())
                .filter(each -> each.getName().equals(name)).findFirst().orElseThrow();
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
