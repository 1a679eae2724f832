package dev.cistern.examples.transfers;

import dev.cistern.CisternDataSource;
import dev.cistern.report.PoolRecorder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the transfers for a few seconds and audits the books. */
@Command(
        name = "scripts/demo",
        description = "Moves money between accounts from many threads through one pool, then checks the balances.",
        footer = "%nCreates one uniquely named table and drops it. Exits with 1 unless transfers were committed and"
                + " the balances add up.",
        sortOptions = false)
public final class Demo implements Callable<Integer> {
    private static final int ACCOUNTS = 1_000;

    @Option(names = "--url", description = "A PostgreSQL or MariaDB JDBC URL. Default: H2, in memory.")
    private String url = "jdbc:h2:mem:demo";

    @Option(names = "--user", description = "The database user.")
    private @Nullable String user;

    @Option(names = "--password", arity = "0..1", interactive = true, description = "Asked for if given no value.")
    private @Nullable String password;

    @Option(names = "--seconds", description = "How long to run. Default: ${DEFAULT-VALUE}.")
    private int seconds = 5;

    @Option(names = "--clients", description = "Threads making transfers. Default: ${DEFAULT-VALUE}.")
    private int clients = 50;

    @Option(names = "--connections", description = "The pool's maximum size. Default: ${DEFAULT-VALUE}.")
    private int connections = 10;

    @Option(names = "--report", paramLabel = "FILE", description = "Write an HTML page on where the time went.")
    private @Nullable Path reportFile;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    private final CountDownLatch cancelled = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);

    public static void main(String[] args) {
        // The pool and the drivers would log the very failures that the demo prints.
        LogManager.getLogManager().reset();
        System.setProperty("mariadb.logging.disable", "true");
        var demo = new Demo();
        Runtime.getRuntime().addShutdownHook(new Thread(demo::cancel));
        int status = demo.commandLine().execute(args);
        demo.finished.countDown();
        System.exit(status);
    }

    CommandLine commandLine() {
        return new CommandLine(this).setExecutionExceptionHandler((failure, commandLine, parsed) -> {
            commandLine.getErr().println("The demo failed: " + Report.cause(failure));
            return 1;
        });
    }

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException {
        if (seconds < 1 || clients < 1 || connections < 1) {
            throw new ParameterException(
                    command.commandLine(), "--seconds, --clients and --connections must each be at least 1");
        }
        if (reportFile != null && !canBeAFile(reportFile)) {
            throw new ParameterException(
                    command.commandLine(), "--report needs a file in a folder that exists, not " + reportFile);
        }
        try (var pool = new CisternDataSource()) {
            pool.setName("demo");
            pool.setUrl(url);
            pool.setUsername(user);
            pool.setPassword(password);
            pool.setMaxSize(connections);
            pool.setAcquireTimeout(Duration.ofSeconds(10));
            pool.start();
            try (Bank bank = Bank.open(pool, ACCOUNTS)) {
                return run(pool, bank, command.commandLine().getOut()) ? 0 : 1;
            }
        }
    }

    private boolean run(CisternDataSource pool, Bank bank, PrintWriter out)
            throws IOException, SQLException, InterruptedException {
        out.printf(
                "%d clients share %d connections to %s,%nmoving money between the %d accounts in %s.%n%n",
                clients, connections, product(pool), ACCOUNTS, bank.table());
        PoolRecorder recorder = reportFile == null ? null : PoolRecorder.attach(pool);
        var workload = TransferWorkload.start(pool, bank, clients, Thread::new);
        watch(workload, pool, new ProgressLine(out, Ansi.AUTO.enabled()));
        if (recorder != null) {
            // While the clients still run, so that the page shows holders and waiters.
            recorder.detach();
        }
        TransferWorkload.Progress end = workload.stop();

        Report.summary(out, workload, end, pool.stats());
        Bank.Audit audit = bank.audit();
        out.println(Report.verdict(audit));
        if (recorder != null && reportFile != null) {
            Files.writeString(reportFile, recorder.report().toHtml());
            out.printf(
                    "Report      %s: see %s%n",
                    recorder.report().findings().get(0).headline(), reportFile);
        }
        return audit.addsUp() && end.committed() > 0;
    }

    private void watch(TransferWorkload workload, CisternDataSource pool, ProgressLine line)
            throws InterruptedException {
        while (workload.progress().elapsed().toSeconds() < seconds
                && !cancelled.await(line.interval().toMillis(), TimeUnit.MILLISECONDS)) {
            line.show(Report.progress(workload.progress(), pool.stats()));
        }
        line.clear();
    }

    // On Ctrl-C the JVM must stay up until the table is dropped.
    private void cancel() {
        cancelled.countDown();
        try {
            if (!finished.await(15, TimeUnit.SECONDS)) {
                System.err.println("The database does not answer; the demo's table may be left behind.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean canBeAFile(Path path) {
        Path folder = path.toAbsolutePath().getParent();
        return folder != null && Files.isDirectory(folder) && !Files.isDirectory(path);
    }

    private static String product(CisternDataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            DatabaseMetaData database = connection.getMetaData();
            return "%s %d.%d"
                    .formatted(
                            database.getDatabaseProductName(),
                            database.getDatabaseMajorVersion(),
                            database.getDatabaseMinorVersion());
        }
    }
}
