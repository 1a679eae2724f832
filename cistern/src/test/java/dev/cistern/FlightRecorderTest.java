package dev.cistern;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolListener;
import dev.cistern.testkit.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecorderTest extends PoolFixture {
    @TempDir
    Path folder;

    @Test
    void aRecordingBegunLaterHasOpensClosesAndLeaks() throws Exception {
        var closes = new AtomicInteger();
        pool.setTraceBorrows(true);
        // Listeners hear of an event just after it is recorded.
        pool.addListener(new PoolListener() {
            @Override
            public void closed(long id, CloseCause cause, Duration age) {
                closes.incrementAndGet();
            }
        });
        startSingle();
        try (var recording = new Recording()) {
            recording.start();
            forgetToClose();
            advanceUntil(ofSeconds(5), ofMinutes(5), () -> {
                System.gc();
                return pool.stats().leaks() == 1;
            });
            pool.getConnection().close();
            pool.purge();
            Await.until("both closes are reported", () -> closes.get() == 2);

            assertThat(events(recording, "Close"))
                    .extracting(event -> event.getString("cause"))
                    .containsExactly("LEAKED", "EVICTED");
            assertThat(events(recording, "Open"))
                    .extracting(event -> event.getLong("connection"))
                    .contains(2L);
            assertThat(events(recording, "Leak")).singleElement().satisfies(leak -> {
                assertThat(leak.getLong("connection")).isEqualTo(1);
                assertThat(leak.getString("holder"))
                        .contains(Thread.currentThread().getName());
                assertThat(leak.getString("borrowedAt")).contains("forgetToClose");
            });
        }
    }

    @Test
    void onlyBorrowsThatWaitPastTheThresholdAreRecorded() throws Exception {
        startSingle();
        try (var recording = new Recording()) {
            recording.enable("dev.cistern.SlowBorrow").withThreshold(Duration.ofHours(1));
            recording.start();
            waitBehindALoan();
            assertThat(events(recording, "SlowBorrow")).isEmpty();

            recording.enable("dev.cistern.SlowBorrow").withoutThreshold();
            waitBehindALoan();
            Connection held = pool.getConnection();
            assertThat(reasonOf(inBackground(() -> pool.getConnection(Duration.ZERO))
                            .failure()))
                    .isEqualTo(FailureReason.EXHAUSTED);
            held.close();

            List<RecordedEvent> slow = events(recording, "SlowBorrow");
            assertThat(slow)
                    .extracting(event -> event.getLong("connection") + " " + event.getString("failure"))
                    .containsExactlyInAnyOrder("1 null", "-1 EXHAUSTED");
            assertThat(slow)
                    .allSatisfy(event -> assertThat(event.getStackTrace().getFrames())
                            .anyMatch(frame -> frame.getMethod().getName().equals("getConnection")));
        }
    }

    private void waitBehindALoan() throws Exception {
        Connection held = pool.getConnection();
        var waiter = queueBorrower();
        held.close();
        waiter.get().close();
    }

    private void forgetToClose() throws SQLException {
        execute(pool.getConnection(), "insert");
    }

    private List<RecordedEvent> events(Recording recording, String type) throws IOException {
        Path file = folder.resolve("pool.jfr");
        recording.dump(file);
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals("dev.cistern." + type))
                .filter(event -> event.getString("pool").equals(pool.name()))
                .toList();
    }
}
