package dev.cistern.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.cistern.CisternDataSource;
import dev.cistern.pool.PoolStats;
import dev.cistern.report.Measurements.Cost;
import dev.cistern.report.Measurements.Point;
import dev.cistern.testkit.stub.StubDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** What must stay right when there is too much to keep. */
class LongRecordingTest {
    @Test
    void theTimelineCoversADayInItsFixedStepsAndLosesNoEvent() {
        var timeline = new Timeline(PoolStats.EMPTY);
        int seconds = 86_400;
        for (int second = 1; second <= seconds; second++) {
            var stats = new PoolStats(4, 1, 3, 0, 0, 0, 0, 7L * second, 0, 0, 4, Map.of());
            timeline.add(Duration.ofSeconds(second).toNanos(), stats, 10, second < 500 ? 0 : 1, second == 500);
        }
        List<Point> points = timeline.points();

        assertThat(points).hasSizeBetween(Timeline.STEPS / 2, Timeline.STEPS).allMatch(point -> point.inUse() == 3);
        assertThat(points.stream().mapToLong(Point::arrivals).sum()).isEqualTo(7L * seconds + 1);
        assertThat(points).filteredOn(Point::outage).singleElement().satisfies(point -> {
            assertThat(point.failures()).isOne();
            assertThat(point.second()).isBetween(290.0, 500.0);
        });
    }

    @Test
    void aCostlyStatementIsFoundAmongEndlessDistinctOnes() {
        var ledger = new Ledger();
        for (int i = 0; i < 10_000; i++) {
            ledger.add("select * from table_" + i, 1, 1_000_000, true);
        }
        ledger.add("costly", 1, 50_000_000, true);
        assertThat(ledger.costliest()).as("no room").extracting(Cost::name).doesNotContain("costly");
        ledger.makeRoom();
        ledger.add("costly", 1, 50_000_000, true);

        assertThat(ledger.costliest().get(0).name()).isEqualTo("costly");
        assertThat(ledger.costliest().stream().mapToLong(Cost::count).sum()).isEqualTo(10_002);
    }

    @Test
    void sampledCallSitesAddUpToTheTimeOnLoan() {
        try (var pool = new CisternDataSource()) {
            var recording = new Recording(pool, System::nanoTime);
            for (int i = 0; i < 50_000; i++) {
                recording.borrowed(1, 0, 0, 0);
                recording.returned(1, 7_000_000);
            }

            // Ten standard deviations.
            assertThat(recording.measure().sites().get(0).totalMillis()).isCloseTo(350_000, withinPercentage(12));
        }
    }

    @Test
    void borrowsWithNoWaitCountInTheDistributionOfWaits() {
        try (var pool = new CisternDataSource()) {
            var recording = new Recording(pool, System::nanoTime);
            for (int i = 0; i < 100; i++) {
                recording.borrowed(i, i < 90 ? 0 : 10_000_000, 0, 0);
            }
            var borrows = recording.measure().borrows();
            assertThat(borrows.count()).isEqualTo(100);
            assertThat(List.of(borrows.waited(), borrows.queued())).allSatisfy(spread -> {
                assertThat(spread.mean()).isEqualTo(1);
                assertThat(spread.p50()).isZero();
                assertThat(spread.p99()).isCloseTo(10, withinPercentage(1));
            });
        }
    }

    @Test
    void aLoanWithNoSqlForAMinuteIsALeakUntilItIsReturned() throws SQLException {
        try (var database = new StubDatabase();
                var pool = new CisternDataSource()) {
            pool.setUrl(database.url());
            var now = new AtomicLong();
            var recording = new Recording(pool, now::get);
            pool.addListener(recording);
            Connection forgotten = pool.getConnection();

            now.set(Duration.ofSeconds(59).toNanos());
            assertThat(Report.of(recording.measure()).verdicts()).containsExactly(Verdict.HELD_IDLE);
            now.set(Duration.ofSeconds(61).toNanos());
            assertThat(Report.of(recording.measure()).verdicts()).containsExactly(Verdict.LEAK);
            forgotten.close();
            assertThat(Report.of(recording.measure()).verdicts()).doesNotContain(Verdict.LEAK);
        }
    }
}
