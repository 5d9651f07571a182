import java.io.File;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints the covered and missed methods of a class, given JaCoCo's data and the class file. */
public class Coverage {
    public static void main(String[] arguments) throws Exception {
        ExecFileLoader data = new ExecFileLoader();
        data.load(new File(arguments[0]));
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(data.getExecutionDataStore(), coverage).analyzeAll(new File(arguments[1]));
        ICounter methods = coverage.getClasses().iterator().next().getMethodCounter();
        System.out.println("covered " + methods.getCoveredCount() + ", missed " + methods.getMissedCount());
    }
}
