package dev.cistern.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.bench.faults.FaultFixture;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.server.PostgresServer;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each audit must notice the damage that it is there for, and no other. */
class SoakTest {
    private final List<AutoCloseable> damage = new ArrayList<>();
    private SoakRun run;

    @AfterEach
    void repair() throws Exception {
        for (AutoCloseable part : damage) {
            part.close();
        }
        PostgresServer.shared().execute("drop table if exists " + Receipts.TABLE);
    }

    @Test
    void aFaultThatThePoolSurvivesFailsNoAudit() throws Exception {
        assertThat(failedAudits((fixture, millis, random) -> fixture.killSessions()))
                .isEmpty();
    }

    @Test
    void moneyFromNowhere() throws Exception {
        assertThat(failedAudits((fixture, millis, random) ->
                        fixture.request("update " + run.bank().table() + " set balance = balance + 1 where id = 0")))
                .containsExactly("balances");
    }

    @Test
    void aLostCommit() throws Exception {
        assertThat(failedAudits((fixture, millis, random) ->
                        fixture.request("delete from " + Receipts.TABLE + " where id = 0")))
                .containsExactly("commits");
    }

    @Test
    void oneSessionTooMany() throws Exception {
        assertThat(failedAudits((fixture, millis, random) -> {
                    damage.add(DriverManager.getConnection(
                            fixture.server().url(),
                            fixture.login().user(),
                            fixture.login().password()));
                    Await.until("the excess has lasted", () -> !run.sessions().passed());
                }))
                .containsExactly("sessions");
    }

    @Test
    void aConnectionThatNeverComesBack() throws Exception {
        assertThat(failedAudits((fixture, millis, random) -> {
                    damage.add(fixture.pool().getConnection());
                    fixture.pool().setAcquireTimeout(Duration.ofSeconds(1));
                    fixture.pool().setCloseTimeout(Duration.ofMillis(1));
                }))
                .containsExactly("capacity");
    }

    @Test
    void leakedHeap() throws Exception {
        assertThat(failedAudits((fixture, millis, random) -> damage.add(new ByteArrayInputStream(new byte[8 << 20]))))
                .containsExactly("heap");
    }

    @Test
    void leakedThreads() throws Exception {
        assertThat(failedAudits((fixture, millis, random) -> {
                    var threads = new ScheduledThreadPoolExecutor(10);
                    threads.prestartAllCoreThreads();
                    damage.add(threads::shutdown);
                }))
                .containsExactly("threads");
    }

    /** Plays a quiet round for the baseline, and then one with the damage. */
    private List<String> failedAudits(Fault.Strike strike) throws Exception {
        var out = new PrintWriter(System.out, true, Charset.defaultCharset());
        try (FaultFixture fixture = FaultFixture.on(PostgresServer.shared())) {
            run = new SoakRun(fixture, out);
            Iterator<Round> rounds = Stream.of(
                            new Fault("nothing", (on, millis, random) -> on.fill()), new Fault("damage", strike))
                    .map(fault -> new Round(fault, 0, 1, true, 0))
                    .iterator();
            List<Verdict> verdicts = run.play(rounds, Duration.ofMinutes(1));
            List<String> failed = verdicts.stream()
                    .filter(verdict -> !verdict.passed())
                    .map(Verdict::audit)
                    .toList();
            assertThat(Soak.report(verdicts, out)).isEqualTo(failed.isEmpty());
            return failed;
        }
    }
}
