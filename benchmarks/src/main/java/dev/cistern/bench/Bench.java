package dev.cistern.bench;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Options;
import dev.cistern.bench.scenario.Scenario;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the chosen scenarios. Tables go to standard output and progress to standard error. */
@Command(
        name = "scripts/bench",
        description = "Measures Cistern beside other pools, each at its defaults and in a JVM of its own.",
        footer = "%nA lead above 1x favours Cistern. Exits with 1 if one of Cistern's own runs failed.",
        sortOptions = false)
public final class Bench implements Callable<Integer> {
    @Parameters(paramLabel = "scenario", description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Scenario> scenarios = List.of(Scenario.values());

    @Mixin
    private final Options options = new Options();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        var harness = new Harness(options);
        for (Scenario scenario : scenarios) {
            try {
                scenario.run(harness);
            } catch (Harness.NoSuchCase e) {
                System.err.println(scenario + ": " + e.getMessage());
                return CommandLine.ExitCode.USAGE;
            }
        }
        return harness.cisternFailed() ? 1 : 0;
    }
}
