package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.internal.text.Text;
import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.LoanReport;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolStats;
import dev.cistern.pool.WaiterReport;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an operator can ask of a running pool. */
public final class Control<T> {
    public static final int MOST_WAITERS_LISTED = 100;
    private static final long THREAD_EXIT_WAIT = 500 * MILLI;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Capacity<T> capacity;

    /**
     * The number of purges so far, by which an attempt to open notices that it began before one. Guarded by the
     * engine's lock.
     */
    long purges;

    CloseCause purgeCause = CloseCause.SHUTDOWN;

    Control(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.capacity = engine.capacity;
    }

    public PoolStats stats() {
        return engine.dispatcher.read(now -> inventory.stats(engine.reserve.stats()));
    }

    public PoolHealth health() {
        return new HealthProbe<>(engine, inventory).run();
    }

    /** Waits for the outcome of one attempt to open, unless one has succeeded already or the pool is paused. */
    public void awaitFirst() throws Refusal {
        do {
            awaitAttempt();
        } while (!Thread.currentThread().isInterrupted() && engine.dispatcher.read(now -> needsAnotherAttempt()));
        Refusal refusal = engine.dispatcher.<@Nullable Refusal>read(now -> whyNotStarted());
        if (refusal != null) {
            throw refusal;
        }
    }

    /** An attempt may end with no outcome: it was another key's, or a new password has overtaken it. */
    private boolean needsAnotherAttempt() {
        return inventory.opened + capacity.opening() == 0
                && inventory.main.pacer.currentFailure() == null
                && engine.opener.mayOpen(inventory.main, engine.time.exact());
    }

    private void awaitAttempt() {
        KeyGroup<T> main = inventory.main;
        // An earlier attempt's failure says nothing about one that is under way.
        OpenPacer.@Nullable Failure[] earlier = {null};
        change(now -> {
            main.pacer.wanted(now);
            if (inventory.opened + capacity.opening() == 0) {
                engine.opener.openForStart(main, now);
            }
            earlier[0] = capacity.opening() > 0 ? main.pacer.currentFailure() : null;
        });
        await(
                () -> inventory.opened > 0
                        || inventory.mode != PoolMode.OPEN
                        || hasFinalFailure(earlier[0])
                        || needsAnotherAttempt(),
                PoolTime.NEVER);
    }

    /** The earlier failure stands once nothing is opening, since the pacer ignores an attempt that it has overtaken. */
    @SuppressWarnings("ReferenceEquality") // Two attempts may fail alike.
    private boolean hasFinalFailure(OpenPacer.@Nullable Failure earlier) {
        OpenPacer.Failure latest = inventory.main.pacer.currentFailure();
        return latest != null && (latest != earlier || capacity.opening() == 0);
    }

    private @Nullable Refusal whyNotStarted() {
        OpenPacer.Failure failure = inventory.main.pacer.currentFailure();
        if (inventory.opened > 0 || inventory.mode == PoolMode.PAUSED) {
            return null;
        }
        FailureReason ended = inventory.mode == PoolMode.CLOSED ? FailureReason.CLOSED : FailureReason.INTERRUPTED;
        FailureReason reason = failure != null ? failure.reason() : ended;
        String message = "Pool '" + engine.name + "' cannot start (" + reason + ")";
        String stuck = reason == FailureReason.CONNECT_HUNG
                ? StuckOpens.explain(engine.source, engine.opener.workers(inventory.main))
                : null;
        message += stuck == null ? "" : ": " + stuck;
        return failure == null
                ? new Refusal(reason, message, null)
                : new Refusal(reason, message + ": " + Text.error(failure.error()), failure.error());
    }

    /** Applies new limits. Resources beyond a smaller cap go at once if idle, and otherwise when returned. */
    public void reconfigure(Limits limits) {
        change(now -> {
            engine.setLimits(limits);
            setMode(inventory.mode);
            List<Slot<T>> slots = new ArrayList<>(inventory.slots());
            slots.removeIf(slot -> slot.isMarkedForClose() && !slot.isIdle());
            Set<Slot<T>> idle = slots.stream().filter(Slot::isIdle).collect(Collectors.toSet());
            slots.sort(Comparator.comparing(idle::contains));
            for (Slot<T> surplus : slots.subList(Math.min(limits.maxSize(), slots.size()), slots.size())) {
                engine.dispatcher.closeWhenFree(surplus, CloseCause.SURPLUS, now);
            }
            engine.keeper.sweepBy(now);
        });
    }

    /** Lets the next attempt to open start at once, because the credentials have changed. */
    public void retryNow() {
        change(now -> inventory.main.pacer.resetBackoff());
    }

    /** Retires every resource: the idle ones now, and the others when they are returned. */
    public void purge(CloseCause cause) {
        change(now -> purge(cause, now));
    }

    /** Retires every resource at the end of its current or next loan. */
    public void purgeOnReturn(CloseCause cause) {
        change(now -> {
            for (Slot<T> slot : inventory.slots()) {
                slot.cause = slot.cause != null ? slot.cause : cause;
                slot.markForClose();
            }
        });
    }

    /** Sweeps now, and has every idle resource checked. */
    public void housekeep() {
        change(now -> {
            engine.time.suspectAll();
            inventory.groups().forEach(group -> {
                group.rechecking = true;
                engine.checker.checkFor(group, 0, now);
            });
            engine.keeper.sweepBy(now);
        });
    }

    /** The open resources, as a snapshot that the caller must not change. */
    public List<Slot<T>> slots() {
        return inventory.slots();
    }

    /** Whether the pool is neither paused nor closed. */
    public boolean isOpen() {
        return engine.dispatcher.read(now -> inventory.mode == PoolMode.OPEN);
    }

    /** Whether {@link #checkOneIdle} would find a resource. */
    public boolean hasIdle() {
        return Arrays.stream(inventory.main.slots()).anyMatch(Slot::isIdle);
    }

    /** Has one idle resource of the default key checked, and says whether there was one. It spares the busiest. */
    public boolean checkOneIdle() {
        boolean[] started = {false};
        change(now -> {
            Slot<T>[] slots = inventory.main.slots();
            for (int i = slots.length - 1; i >= 0 && !started[0] && inventory.mode == PoolMode.OPEN; i--) {
                started[0] = slots[i].tryHoldIdle(0) && engine.checker.start(slots[i], CheckOccasion.IDLE, now);
            }
        });
        return started[0];
    }

    /**
     * Called from within a check, once the resource has answered and before it is used for something that may be slow.
     * The deadline stands, but no waiter counts on that check any more, and its slowness casts no doubt on the others.
     */
    public void checkGoesOnAsErrand(T item) {
        change(now -> engine.checker.goesOnAsErrand(item));
    }

    public List<LoanReport> holders() {
        long now = engine.time.exact();
        return inventory.slots().stream()
                .filter(Slot::isInUse)
                .map(slot -> slot.reportNow(now, engine.source.activity(slot, now)))
                .sorted(Comparator.comparing(LoanReport::held).reversed())
                .toList();
    }

    public List<WaiterReport> waiters() {
        return engine.dispatcher.read(now -> inventory.queue.first(MOST_WAITERS_LISTED).stream()
                .map(waiter -> new WaiterReport(
                        waiter.thread == null ? "an asynchronous borrower" : Text.thread(waiter.thread),
                        Duration.ofNanos(now - waiter.since)))
                .toList());
    }

    /** Retires the resources that match, as {@link #purge} does. The test runs under the lock. */
    public void evictIf(Predicate<T> test, CloseCause cause) {
        evictSlots(slot -> test.test(slot.item()), cause);
    }

    /** As {@link #evictIf}, sparing those in use. */
    public void evictIdleIf(Predicate<T> test, CloseCause cause) {
        evictSlots(slot -> !slot.isInUse() && test.test(slot.item()), cause);
    }

    /** The resources that are open now, whether idle or lent. */
    public List<T> resources() {
        return engine.dispatcher.read(
                now -> inventory.slots().stream().map(Slot::item).toList());
    }

    /** Runs a call that may hang on a worker. It counts towards no limit, so the caller must keep such calls few. */
    public void runOnWorker(Runnable call) {
        engine.threads.work(call);
    }

    private void evictSlots(Predicate<Slot<T>> test, CloseCause cause) {
        change(now -> {
            for (Slot<T> slot : inventory.slots()) {
                if (test.test(slot)) {
                    engine.dispatcher.closeWhenFree(slot, cause, now);
                }
            }
        });
    }

    /** Lends and opens nothing until {@link #resume}. */
    public void pause() {
        change(now -> {
            if (inventory.mode == PoolMode.OPEN) {
                setMode(PoolMode.PAUSED);
                engine.waitQueue.refuseForMode();
            }
        });
    }

    /**
     * Ends a pause. Anything may have happened in it, such as a checkpoint being restored on many machines, so the
     * jitter gets a new seed and every resource is checked before its next loan.
     */
    public void resume() {
        change(now -> {
            if (inventory.mode == PoolMode.PAUSED) {
                inventory.random = new SplittableRandom(System.nanoTime() ^ System.currentTimeMillis());
                inventory.groups().forEach(group -> group.pacer.resetBackoff());
                engine.time.suspectAll();
                setMode(PoolMode.OPEN);
            }
        });
    }

    /** Pauses, retires everything, and waits for it all to close. Gives the counts of what remains. */
    public PoolStats drain(long timeout) {
        pause();
        purge(CloseCause.SHUTDOWN);
        await(() -> capacity.used() + capacity.hung() == 0, timeout);
        return stats();
    }

    /** Fails the waiters, gives loans their grace period, closes everything and ends the threads. */
    public void close() {
        change(now -> {
            setMode(PoolMode.CLOSED);
            engine.waitQueue.refuseForMode();
            purge(CloseCause.SHUTDOWN, now);
        });
        Limits limits = engine.limits;
        await(() -> inventory.slots().stream().noneMatch(Control::isWorthWaitingFor), limits.closeTimeout());
        change(now -> {
            for (Slot<T> slot : inventory.slots()) {
                if (!engine.closer.revoke(slot, slot.stamp(), CloseCause.SHUTDOWN, now)) {
                    engine.keeper.sweepBy(slot.changedAt + limits.validationTimeout());
                }
            }
        });
        await(() -> capacity.live() + capacity.closing() == 0, limits.validationTimeout() + 2 * SECOND);
        await(() -> capacity.used() == 0, THREAD_EXIT_WAIT);
        engine.keeper.stop();
        stopThreads();
    }

    /** The closing thread cannot return a loan of its own while it waits here. */
    private static boolean isWorthWaitingFor(Slot<?> slot) {
        return slot.isInUse() && (slot.holder != Thread.currentThread() || slot.isInCall());
    }

    private void stopThreads() {
        try {
            for (Thread stuck : engine.threads.stop(THREAD_EXIT_WAIT)) {
                Throwable where = new Throwable("stuck here");
                where.setStackTrace(stuck.getStackTrace());
                engine.events.logNow(Level.WARNING, "closed, but " + Text.thread(stuck) + " is stuck in a call", where);
                if (stuck.getName().contains("-worker-")) {
                    stuck.interrupt();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void purge(CloseCause cause, long now) {
        purges++;
        purgeCause = cause;
        for (Slot<T> slot : inventory.slots()) {
            engine.dispatcher.closeWhenFree(slot, cause, now);
        }
    }

    private void setMode(PoolMode mode) {
        inventory.mode = mode;
        engine.time.configure(engine.limits.validationInterval(), mode != PoolMode.OPEN);
    }

    private void change(LongConsumer change) {
        engine.dispatcher.change(change);
    }

    /**
     * Waits until the condition holds or the timeout has passed. An interrupt ends the wait and leaves the thread's
     * flag set.
     */
    private void await(BooleanSupplier done, long timeout) {
        long start = System.nanoTime();
        long left = timeout;
        while (left > 0
                && !Thread.currentThread().isInterrupted()
                && engine.dispatcher.<Boolean>readOrAwaitChange(now -> done.getAsBoolean() ? true : null, left)
                        == null) {
            left = timeout - (System.nanoTime() - start);
        }
    }
}
