package dev.cistern.internal.engine;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.LoanReport;
import java.util.stream.Collectors;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The Flight Recorder events. Call this only if {@link FlightSupport#isOn}, and never under the engine's lock. */
final class FlightEvents {
    @Category("Cistern")
    @StackTrace(false)
    abstract static class PoolEvent extends Event {
        @Label("Pool")
        String pool = "";

        @Label("Connection")
        @Description("Its number in the pool, or -1 if there was none")
        long connection;

        final void commitFor(String poolName, long id) {
            pool = poolName;
            connection = id;
            commit();
        }
    }

    @Name("dev.cistern.SlowBorrow")
    @Label("Slow Borrow")
    @Threshold("10 ms")
    @StackTrace(true)
    static final class SlowBorrow extends PoolEvent {
        @Label("Failure")
        @Nullable
        String failure;
    }

    @Name("dev.cistern.Open")
    @Label("Connection Opened")
    static final class Open extends PoolEvent {
        @Label("Took")
        @Timespan
        long took;
    }

    @Name("dev.cistern.Close")
    @Label("Connection Closed")
    static final class Close extends PoolEvent {
        @Label("Cause")
        String cause = "";

        @Label("Age")
        @Timespan
        long age;
    }

    @Name("dev.cistern.Leak")
    @Label("Connection Leaked")
    static final class Leak extends PoolEvent {
        @Label("Holder")
        String holder = "";

        @Label("Held")
        @Timespan
        long held;

        @Label("Borrowed At")
        @Description("Empty unless traceBorrows is on")
        String borrowedAt = "";
    }

    private FlightEvents() {}

    /** The result is for {@link #waitEnded}. Its type is hidden, so that no caller can come to load it. */
    static Object waitBegan() {
        var event = new SlowBorrow();
        event.begin();
        return event;
    }

    static void waitEnded(Object began, String pool, Waiter<?> waiter) {
        var event = (SlowBorrow) began;
        Slot<?> slot = waiter.slot;
        FailureReason reason = waiter.reason;
        event.failure = reason == null ? null : reason.name();
        event.commitFor(pool, slot == null ? -1 : slot.id);
    }

    static void opened(String pool, long id, long took) {
        var event = new Open();
        event.took = took;
        event.commitFor(pool, id);
    }

    static void closed(String pool, long id, CloseCause cause, long age) {
        var event = new Close();
        event.cause = cause.name();
        event.age = age;
        event.commitFor(pool, id);
    }

    static void leaked(String pool, LoanReport loan) {
        var event = new Leak();
        event.holder = loan.holder();
        event.held = loan.held().toNanos();
        event.borrowedAt = loan.borrowedAt().stream().map(Object::toString).collect(Collectors.joining("\n"));
        event.commitFor(pool, loan.id());
    }
}
