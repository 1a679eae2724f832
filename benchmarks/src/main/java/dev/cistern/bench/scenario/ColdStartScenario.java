package dev.cistern.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.Table;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import org.apache.commons.math3.stat.StatUtils;

/**
 * The time to a first connection in a new JVM, whose class path holds only the pool, its dependencies and the driver.
 */
final class ColdStartScenario {
    private static final Metric MEDIAN = Metric.lowerIsBetter("ms, median", 1);
    private static final Metric FASTEST = Metric.lowerIsBetter("fastest", 1);
    private static final Metric SLOWEST = Metric.lowerIsBetter("slowest", 1);

    private final Harness harness;
    private final Path cisternJar;

    private ColdStartScenario(Harness harness) throws Exception {
        this.harness = harness;
        this.cisternJar = asJar(locationOf(CisternDataSource.class.getName()));
    }

    static void run(Harness harness) throws Exception {
        var coldStart = new ColdStartScenario(harness);
        coldStart.compare("Cold start on a do-nothing driver", Database.noOp());
        String title = "Cold start on PostgreSQL";
        harness.withServer(title, ServerKind.POSTGRESQL, server -> coldStart.compare(title, Database.on(server)));
    }

    private void compare(String title, Database database) throws Exception {
        System.err.println("  " + title + " ...");
        int forks = harness.quick() ? 3 : 15;
        double[] ours = new double[forks];
        double[] theirs = new double[forks];
        List<Path> hikari = List.of(
                locationOf("com.zaxxer.hikari.HikariConfig"),
                locationOf("org.slf4j.Logger"),
                locationOf("org.slf4j.nop.NOPServiceProvider"));
        for (int fork = 0; fork < forks; fork++) {
            ours[fork] = millis(Contender.CISTERN, List.of(cisternJar), database);
            theirs[fork] = millis(Contender.HIKARI, hikari, database);
        }
        String method = "From `new` to the first connection, in " + forks + " new JVMs for each pool, taken in turn.";
        var outcomes = Map.of(Contender.CISTERN.title(), summary(ours), Contender.HIKARI.title(), summary(theirs));
        harness.print(new Table(title, method, List.of(MEDIAN), List.of(FASTEST, SLOWEST)), harness.jdk(), outcomes);
    }

    private double millis(Contender pool, List<Path> jars, Database database) throws Exception {
        List<Path> classPath = new ArrayList<>(jars);
        classPath.add(locationOf(database.driverClass()));
        classPath.add(locationOf(ColdStartMain.class.getName()));
        List<String> command = new ArrayList<>(List.of(harness.jdk().launcher().toString()));
        command.addAll(harness.jvmOptions());
        command.addAll(List.of(
                "-cp",
                String.join(
                        File.pathSeparator,
                        classPath.stream().map(Path::toString).toList())));
        command.addAll(List.of(ColdStartMain.class.getName(), pool.name()));
        command.addAll(List.of(database.driverClass(), database.url(), database.user(), database.password()));
        Process process =
                new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        try {
            if (!process.waitFor(1, TimeUnit.MINUTES) || process.exitValue() != 0) {
                throw new IOException(pool.title() + " gave no connection");
            }
            return Long.parseLong(new String(process.getInputStream().readAllBytes(), UTF_8).strip()) / 1e6;
        } finally {
            process.destroyForcibly();
        }
    }

    private static Outcome summary(double[] millis) {
        return new Outcome.Measured(Map.of(
                MEDIAN,
                StatUtils.percentile(millis, 50),
                FASTEST,
                StatUtils.min(millis),
                SLOWEST,
                StatUtils.max(millis)));
    }

    private static Path locationOf(String className) throws Exception {
        Class<?> type = Class.forName(className, false, ColdStartScenario.class.getClassLoader());
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** Users load the pool from a jar, as HikariCP is loaded here, and that has a cost of its own. */
    private static Path asJar(Path classes) throws IOException {
        if (!Files.isDirectory(classes)) {
            return classes;
        }
        Path jar = Files.createTempFile("cistern", ".jar");
        jar.toFile().deleteOnExit();
        String[] arguments = {"--create", "--file", jar.toString(), "-C", classes.toString(), "."};
        if (ToolProvider.findFirst("jar").orElseThrow().run(System.err, System.err, arguments) != 0) {
            throw new IOException("No jar could be made of " + classes);
        }
        return jar;
    }
}
