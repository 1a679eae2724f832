package dev.cistern.internal.engine;

import dev.cistern.internal.text.Text;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.LoanReport;
import dev.cistern.pool.PoolListener;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reports events to the log and the listeners. Both are other people's code, so they run on the event thread (I4). */
public final class Events {
    /**
     * The logger is looked up at its first use, because that is slow and a healthy pool never logs. A class initialiser
     * would not do, since a full heap could fail it for good.
     */
    private static volatile System.@Nullable Logger logger;

    private final String poolName;
    private final String prefix;
    private final String noun;
    private final Threads threads;
    private final List<PoolListener> listeners;
    private volatile long listenerFailedAt = System.nanoTime() - PoolTime.SECOND;

    /** The list of listeners is shared with its owner, who may change it at any time. */
    Events(String poolName, String noun, Threads threads, List<PoolListener> listeners) {
        this.poolName = poolName;
        this.prefix = "Pool '" + poolName + "': ";
        this.noun = noun;
        this.threads = threads;
        this.listeners = listeners;
    }

    public void warn(String message, @Nullable Throwable error) {
        log(Level.WARNING, message, error);
    }

    public void log(Level level, String message, @Nullable Throwable error) {
        threads.deliver(() -> logNow(level, message, error));
    }

    /** Runs a short task that nothing depends on. */
    public void inBackground(Runnable task) {
        threads.deliver(task);
    }

    void logNow(Level level, String message, @Nullable Throwable error) {
        logger().log(level, prefix + message, error);
    }

    private static System.Logger logger() {
        System.Logger found = logger;
        if (found == null) {
            found = System.getLogger("dev.cistern");
            logger = found;
        }
        return found;
    }

    List<PoolListener> listeners() {
        return listeners;
    }

    void opened(Slot<?> slot, long took) {
        if (FlightSupport.isOn()) {
            inBackground(() -> FlightEvents.opened(poolName, slot.id, took));
        }
        // The first borrower is waiting for this call, and linking the lambda takes a cold JVM milliseconds.
        if (!listeners.isEmpty()) {
            tell(listener -> listener.opened(slot.id, Duration.ofNanos(took)));
        }
    }

    void openFailed(Throwable error) {
        tell(listener -> listener.openFailed(error));
    }

    void closed(Slot<?> slot, CloseCause cause, long age) {
        if (FlightSupport.isOn()) {
            inBackground(() -> FlightEvents.closed(poolName, slot.id, cause, age));
        }
        tell(listener -> listener.closed(slot.id, cause, Duration.ofNanos(age)));
    }

    void borrowFailed(Refusal refusal, long waited) {
        tell(listener -> listener.borrowFailed(
                refusal.reason(), Duration.ofNanos(waited), String.valueOf(refusal.getMessage())));
    }

    void checkFailed(Slot<?> slot, @Nullable Throwable error) {
        log(Level.DEBUG, name(slot) + " failed its check", error);
    }

    void closeFailed(Slot<?> slot, Throwable error) {
        log(Level.DEBUG, name(slot) + " did not close cleanly", error);
    }

    void leaked(Slot<?> slot, long held, boolean reclaimed) {
        String outcome = reclaimed
                ? "Its work is rolled back and it is replaced"
                : "It is not taken back, as the borrower may still reach the resource itself";
        LoanReport report = report(slot, held, "was dropped without being closed", outcome);
        if (FlightSupport.isOn()) {
            inBackground(() -> FlightEvents.leaked(poolName, report));
        }
        tell(listener -> listener.leaked(report));
    }

    void suspected(Slot<?> slot, long held) {
        LoanReport report = report(slot, held, "is still out", "It may have leaked");
        tell(listener -> listener.suspected(report));
    }

    void suspectReturned(Slot<?> slot) {
        log(Level.INFO, name(slot) + ", reported as held too long, has come back", null);
        tell(listener -> listener.suspectReturned(slot.id));
    }

    void takenBack(Slot<?> slot, CloseCause cause, long after) {
        LoanReport report = report(slot, after, "is taken back (" + cause + ")", "Its work is rolled back");
        tell(listener -> listener.takenBack(report, cause));
    }

    private LoanReport report(Slot<?> slot, long held, String what, String outcome) {
        String holder = slot.describeHolder();
        Throwable borrowedAt = slot.borrowedAt();
        String hint = borrowedAt == null ? ". Set traceBorrows to see where it was borrowed." : ".";
        warn(
                name(slot) + ", held by " + holder + " for " + Text.duration(held) + ", " + what + ". " + outcome
                        + hint,
                borrowedAt);
        return slot.report(held, "");
    }

    private String name(Slot<?> slot) {
        return noun + " #" + slot.id;
    }

    /**
     * Logs a listener's failure, at most once a second, as a listener on the borrower's thread may fail millions of
     * times.
     */
    public void listenerFailed(Throwable error) {
        long now = System.nanoTime();
        if (now - listenerFailedAt >= PoolTime.SECOND) {
            listenerFailedAt = now;
            warn("a listener failed", error);
        }
    }

    public void tell(Consumer<PoolListener> event) {
        if (listeners.isEmpty()) {
            return;
        }
        threads.deliver(() -> {
            for (PoolListener listener : listeners) {
                try {
                    event.accept(listener);
                } catch (RuntimeException | Error e) {
                    listenerFailed(e);
                }
            }
        });
    }
}
