package dev.cistern.jta;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.jta.CrashingApplication.Step;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Between PostgreSQL and MariaDB, under both managers: the link, the servers and the JVM each die at every step of a
 * two-phase commit. One restart, with no traffic, then has to put it all right.
 */
class CrashRecoveryTest {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final List<XaDriver> DRIVERS = List.of(XaDriver.POSTGRES, XaDriver.MARIADB);

    private final DatabaseServer postgres = XaDriver.POSTGRES.server();
    private final DatabaseServer maria = XaDriver.MARIADB.server();
    private final FaultProxy toPostgres = new FaultProxy(postgres.port());
    private final FaultProxy toMaria = new FaultProxy(maria.port());
    private final List<Application> applications = new ArrayList<>();

    @TempDir
    Path folder;

    private record Application(Manager manager, Process process, Path output) {
        String printed() {
            try {
                return Files.readString(output);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @AfterEach
    void stop() throws InterruptedException {
        for (Application application : applications) {
            application.process().destroyForcibly().waitFor();
            System.out.println(application.printed());
        }
        toPostgres.close();
        toMaria.close();
        postgres.start();
        maria.start();
    }

    @Test
    @Timeout(300)
    void bothSidesAgreeAndNothingStaysInDoubt() throws Exception {
        for (XaDriver driver : DRIVERS) {
            driver.recreate("xa_crash");
        }
        launch(false);

        tell("link", "stopped in %s link");
        toPostgres.resetExisting();
        toMaria.resetExisting();
        tell("carry on", "finished %s link");

        tell("server", "stopped in %s server");
        postgres.kill();
        maria.kill();
        tell("carry on", "finished %s server");
        postgres.start();
        maria.start();

        List<String> before = inDoubt();
        tell("halt", "stopped in %s halt");
        for (Application application : applications) {
            application.process().getOutputStream().close();
            application.process().waitFor();
        }
        // The steps leave 0, 1, 2 and 1 prepared branches, under each manager. Atomikos retries the earlier rounds'
        // by itself, so those may go at any time.
        assertThat(before).hasSizeGreaterThanOrEqualTo(8);
        assertThat(inDoubt()).filteredOn(branch -> !before.contains(branch)).hasSize(8);

        launch(true);
        Await.until("nothing is in doubt", PATIENCE, () -> {
            pause();
            return inDoubt().isEmpty();
        });
        List<String> decided = new ArrayList<>();
        for (Manager manager : Manager.values()) {
            for (String round : List.of("link", "server", "halt")) {
                decided.add(manager + " " + round + " " + Step.AFTER_LOG_WRITE);
                decided.add(manager + " " + round + " " + Step.BETWEEN_COMMITS);
            }
        }
        for (XaDriver driver : DRIVERS) {
            assertThat(driver.query("select id from xa_crash")).containsExactlyInAnyOrderElementsOf(decided);
        }
    }

    private static List<String> inDoubt() {
        return DRIVERS.stream().flatMap(driver -> driver.inDoubt().stream()).toList();
    }

    /** Polling at full speed would take the CPU from what it waits for. */
    private static void pause() {
        LockSupport.parkNanos(200_000_000);
    }

    private void tell(String line, String answer) throws IOException {
        for (Application application : applications) {
            application.process().getOutputStream().write((line + "\n").getBytes(UTF_8));
            application.process().getOutputStream().flush();
        }
        for (Application application : applications) {
            String expected = answer.formatted(application.manager());
            Await.until(expected, PATIENCE, () -> {
                pause();
                return application.printed().contains(expected);
            });
        }
    }

    private void launch(boolean recovers) throws IOException {
        for (Manager manager : Manager.values()) {
            Path output = folder.resolve(manager + "-" + recovers + ".txt");
            Process process = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xshare:auto",
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-cp",
                            System.getProperty("java.class.path"),
                            CrashingApplication.class.getName(),
                            manager.name(),
                            folder.resolve(manager.name()).toString(),
                            String.valueOf(recovers),
                            postgres.url(toPostgres.port()),
                            postgres.user(),
                            postgres.password(),
                            maria.url(toMaria.port()),
                            maria.user(),
                            maria.password())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            applications.add(new Application(manager, process, output));
        }
    }
}
