package dev.cistern.bench.soak;

import dev.cistern.bench.faults.FaultFixture;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.testkit.server.DatabaseServer;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Soaks the pool on each database in turn. */
@Command(
        name = "scripts/soak",
        description =
                "Moves money through a pool at its defaults while a throwaway server and its network fail at random.",
        footer = "%nExits with 1 unless the balances add up, every acknowledged commit is there, the server saw no more"
                + " sessions than the cap allows, the pool ends at full capacity, and heap and threads stay flat.",
        sortOptions = false)
public final class Soak implements Callable<Integer> {
    @Option(names = "--minutes", paramLabel = "N", description = "How long to run on each database. Default: 2.")
    private double minutes = 2;

    @Option(names = "--seed", paramLabel = "S", description = "Repeats the faults of an earlier run. Default: random.")
    private long seed = new Random().nextInt(1_000_000);

    @Option(
            names = "--databases",
            split = ",",
            paramLabel = "name",
            description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    private List<ServerKind> kinds = List.of(ServerKind.values());

    @Option(
            names = "--xa",
            arity = "0..1",
            fallbackValue = "10000",
            paramLabel = "N",
            description = "Instead, makes N two-phase transfers between both databases. Default: 10000.")
    private @Nullable Integer xaTransfers;

    @Option(names = "--verbose", description = "Show what the pool and the drivers log.")
    private boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Soak())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (!(minutes > 0 && minutes <= 1_440)) {
            throw new ParameterException(
                    command.commandLine(), "--minutes must be above 0 and at most 1440, not " + minutes);
        }
        if (!verbose) {
            LogManager.getLogManager().reset();
        }
        PrintWriter out = command.commandLine().getOut();
        if (xaTransfers != null) {
            if (xaTransfers < 1) {
                throw new ParameterException(command.commandLine(), "--xa must be at least 1, not " + xaTransfers);
            }
            out.printf("XA, seed %d%n", seed);
            return report(XaSoak.run(xaTransfers, seed, out), out) ? 0 : 1;
        }
        boolean passed = true;
        for (ServerKind kind : kinds) {
            out.printf("%s, seed %d%n", kind.title(), seed);
            try (DatabaseServer server = kind.launch();
                    FaultFixture fixture = FaultFixture.on(server)) {
                passed &= report(
                        new SoakRun(fixture, out)
                                .play(Round.shuffled(Fault.ALL, seed), Duration.ofMillis((long) (minutes * 60_000))),
                        out);
            } catch (AssertionError stuck) {
                out.println();
                passed &= report(List.of(Verdict.of("recovery", false, "%s", stuck.getMessage())), out);
            }
        }
        return passed ? 0 : 1;
    }

    /** Prints the verdicts, and says whether all have passed. */
    static boolean report(List<Verdict> verdicts, PrintWriter out) {
        verdicts.forEach(out::println);
        out.println();
        return verdicts.stream().allMatch(Verdict::passed);
    }
}
