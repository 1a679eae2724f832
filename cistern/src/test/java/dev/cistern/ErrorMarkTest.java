package dev.cistern;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Limits;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.engine.Source;
import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import dev.cistern.testkit.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the engine does by itself about a mark, which is all that an overflowing thread may have left. */
class ErrorMarkTest {
    private final Engine<Object> engine = new Engine<>(
                    "marks",
                    new Things(),
                    Limits.of(Settings.DEFAULTS
                            .with(PoolSettings.MAX_SIZE, 1)
                            .with(PoolSettings.CLOSE_TIMEOUT, Duration.ZERO)),
                    Clock.SYSTEM,
                    List.of())
            .start();
    private final Slot<Object> slot = borrow();
    private final long stamp = slot.stamp();
    private Object token = slot.takeToken();

    ErrorMarkTest() throws Refusal {}

    @AfterEach
    void close() {
        engine.control().close();
    }

    @Test
    void aCallThatWasNeverCountedOut() throws Exception {
        slot.enter(stamp, false);
        slot.hitByError = true;
        assertReplaced();
    }

    @Test
    void aReturnThatStoppedHalfway() throws Exception {
        engine.beginReturn(slot, stamp, token);
        slot.unfinishedReturn = stamp;
        assertReplaced();
    }

    @Test
    void aFencedLoanThatWasNotReturned() throws Exception {
        slot.fence(stamp);
        slot.unfinishedReturn = stamp;
        assertReplaced();
    }

    @Test
    void aHandleThatAnErrorHasCostIsNoLeak() throws Exception {
        slot.hitByError = true;
        token = null;
        System.gc();
        assertReplaced();
        assertThat(engine.control().stats().leaks()).isZero();
    }

    @Test
    void theMarkOfAnEarlierLoanIsIgnored() throws Exception {
        engine.tryRelease(slot, stamp, token);
        assertThat(borrow()).isSameAs(slot);
        slot.unfinishedReturn = stamp;
        assertThat(engine.control().health().status()).isEqualTo(PoolHealth.Status.BUSY);
        assertThat(slot.isLentAs(slot.stamp())).isTrue();
    }

    private Slot<Object> borrow() throws Refusal {
        return engine.acquire(null, ofSeconds(10).toNanos());
    }

    private void assertReplaced() throws Refusal {
        assertThat(borrow()).isNotSameAs(slot);
        Await.until("it is closed", () -> engine.control().stats().hung() == 0);
        assertThat(engine.control().stats().closed()).isEqualTo(Map.of(CloseCause.ERROR, 1L));
    }

    private static final class Things implements Source<Object> {
        @Override
        public Object open(Object key) {
            return new Object();
        }

        @Override
        public boolean check(Object item, CheckOccasion occasion) {
            return true;
        }

        @Override
        public void close(Object item) {}

        @Override
        public boolean abort(Object item) {
            return false;
        }

        @Override
        public FailureReason classify(Throwable openFailure) {
            return FailureReason.UNREACHABLE;
        }

        @Override
        public String noun() {
            return "object";
        }
    }
}
