// modes: default

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Each command in docs/tuning.md prints what the guide says, but for times and exact sizes. */
public class TuningGuideTest {
    static final Path ROOT = Path.of(System.getProperty("test.source")).resolve("../..");
    static final Pattern EXAMPLE = Pattern.compile("^\\$ tenure (.*)\n([^`]*?)(?=^[$`])", Pattern.MULTILINE);

    static String withoutNoise(String output) {
        return output.replaceAll("0x\\p{XDigit}+|\\d+\\.\\d+| *\\d+[KM]\\b| *\\d{4,}", "#");
    }

    public static void main(String[] arguments) throws Exception {
        Files.createSymbolicLink(Path.of("examples"), ROOT.resolve("examples"));
        Stream<String> sources = Files.list(Path.of("examples")).map(Path::toString).filter(name -> name.endsWith(".java"));
        Child.run(Map.of(), "javac", Stream.concat(Stream.of("-d", "classes"), sources).toArray(String[]::new)).exits(0);

        List<MatchResult> examples = EXAMPLE.matcher(Files.readString(ROOT.resolve("docs/tuning.md"))).results().toList();
        Check.that(!examples.isEmpty(), "examples in the guide");
        for (MatchResult example : examples) {
            Child child = Child.run(Map.of("CLASSPATH", "classes"), "java", example.group(1).split(" ")).exits(0);
            Check.equal(withoutNoise(example.group(2)), withoutNoise(child.output()));
        }
    }
}
