package dev.cistern.testkit;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Monotonic and wall time that move only when a test moves them. */
public final class FakeClock {
    // Close to overflow, so that code which compares times with < instead of subtracting them fails.
    private final AtomicLong nanos =
            new AtomicLong(Long.MAX_VALUE - Duration.ofSeconds(3).toNanos());
    private final AtomicLong wallNanos = new AtomicLong(TimeUnit.SECONDS.toNanos(1_800_000_000L));
    private final AtomicLong parks = new AtomicLong();
    // Guarded by its monitor: a java.util.concurrent lock could use up the caller's park permit.
    private final Set<Sleeper> sleepers = new HashSet<>();

    public long nanoTime() {
        return nanos.get();
    }

    public long wallMillis() {
        return TimeUnit.NANOSECONDS.toMillis(wallNanos.get());
    }

    /** Parks until an unpark, an interrupt or the deadline. Like {@link LockSupport#park}, it may return early. */
    public void parkUntil(long deadlineNanos) {
        var sleeper = new Sleeper(deadlineNanos);
        synchronized (sleepers) {
            sleepers.add(sleeper);
            parks.incrementAndGet();
        }
        // We register, then read the time; advance sets the time, then looks. One of us sees the other.
        if (!sleeper.isDue()) LockSupport.park(this);
        synchronized (sleepers) {
            sleepers.remove(sleeper);
        }
        sleeper.left = true;
    }

    /** Moves both clocks, wakes the sleepers that are due, and returns once each is waiting again or has ended. */
    public void advance(Duration duration) {
        advanceWithoutWaking(duration);
        List<Sleeper> due;
        synchronized (sleepers) {
            due = sleepers.stream().filter(Sleeper::isDue).toList();
        }
        due.forEach(sleeper -> LockSupport.unpark(sleeper.thread));
        for (Sleeper sleeper : due) {
            Await.until(sleeper.thread + " waits again or ends", sleeper::hasSettled);
        }
    }

    /** Moves both clocks as if timers were late. The next {@link #advance}, even by zero, wakes those overdue. */
    public void advanceWithoutWaking(Duration duration) {
        if (duration.isNegative()) throw new IllegalArgumentException("Monotonic time cannot go back: " + duration);
        jumpWall(duration);
        nanos.addAndGet(duration.toNanos());
    }

    /** Moves only the wall clock, forwards or backwards. */
    public void jumpWall(Duration duration) {
        wallNanos.addAndGet(duration.toNanos());
    }

    /** The number of threads now inside {@link #parkUntil}. */
    public int sleepers() {
        synchronized (sleepers) {
            return sleepers.size();
        }
    }

    public void awaitSleepers(int atLeast) {
        Await.until(atLeast + " threads sleep on the clock", () -> sleepers() >= atLeast);
    }

    /** The number of calls to {@link #parkUntil} so far. */
    public long parks() {
        return parks.get();
    }

    private final class Sleeper {
        final Thread thread = Thread.currentThread();
        final long deadline;
        volatile boolean left;

        Sleeper(long deadline) {
            this.deadline = deadline;
        }

        boolean isDue() {
            return nanoTime() - deadline >= 0;
        }

        boolean hasSettled() {
            if (!left) return false;
            // BLOCKED does not count: a thread that meets a busy monitor is about to carry on.
            return switch (thread.getState()) {
                case WAITING, TIMED_WAITING, TERMINATED -> true;
                case NEW, RUNNABLE, BLOCKED -> false;
            };
        }
    }
}
