package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.NEVER;

import dev.cistern.internal.text.Text;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens resources in the background, within the cap (I2). Guarded by the engine's lock. */
final class Opener<T> {
    /** The most attempts that may run at once, not counting slow ones. */
    private static final int MOST_IN_PARALLEL = 64;

    /**
     * Once only this many more calls may be written off as hung, attempts start ever more slowly, so that a long outage
     * cannot reach the limit.
     */
    private static final int RESERVE = 8;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Capacity<T> capacity;
    private final OutageLog outageLog;

    /** The size of the first fill. It becomes zero once the pool has reached that size. */
    private int initialSize;

    /** Null once it has returned. */
    private @Nullable Attempt lastWrittenOff;

    Opener(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.capacity = engine.capacity;
        this.outageLog = new OutageLog(engine.events, engine.source.noun());
        this.initialSize = engine.limits.initialSize();
    }

    /**
     * Starts the attempts that are still missing for this many waiters, for the pool's minimum size and for renewals.
     */
    void openFor(KeyGroup<T> group, int waiters, long now) {
        engine.assertLocked();
        group.needsRoom = false;
        int missing = Math.max(waiters, unaskedDemand(group)) - group.promised;
        if (missing <= 0 || inventory.mode != PoolMode.OPEN) {
            return;
        }
        for (missing -= countPrompt(group.attempts, now); missing > 0 && mayStart(group, now); missing--) {
            if (capacity.hasRoom() || writeOffOneSlow(now)) {
                start(group, now);
            } else if (!engine.keyBalancer.makeRoom(group, now)) {
                return;
            }
        }
    }

    /** Opens one resource for a group, if the pace and the cap allow it. */
    boolean openOne(KeyGroup<T> group, long now) {
        boolean allowed = mayOpen(group, now);
        if (allowed) {
            start(group, now);
        }
        return allowed;
    }

    /** A start cuts the pause after a refused connect short, or it would report that old failure as its own. */
    void openForStart(KeyGroup<T> group, long now) {
        OpenPacer.Failure latest = group.pacer.currentFailure();
        boolean wasRefused = latest != null && latest.reason() == FailureReason.UNREACHABLE && capacity.hung() == 0;
        if (!openOne(group, now) && wasRefused && inventory.mode == PoolMode.OPEN && capacity.hasRoom()) {
            start(group, now);
        }
    }

    boolean mayOpen(KeyGroup<T> group, long now) {
        engine.assertLocked();
        return inventory.mode == PoolMode.OPEN && capacity.hasRoom() && mayStart(group, now);
    }

    /** Writes off attempts that are past their deadline, and returns when to call again. */
    long expire(long now) {
        engine.assertLocked();
        long next = NEVER;
        for (Attempt attempt : capacity.attempts()) {
            if (now < attempt.deadline) {
                next = Math.min(next, now < attempt.slowAt ? attempt.slowAt : attempt.deadline);
                continue;
            }
            if (!attempt.overdue) {
                attempt.overdue = true;
                String text = "no answer within connectTimeout (" + Text.duration(now - attempt.startedAt) + ")";
                recordFailure(attempt, FailureReason.CONNECT_HUNG, new TimeoutException(text), now);
            }
            tryWriteOff(attempt);
        }
        return next;
    }

    /** The opener's part of a {@link Repair}. */
    void rebuild() {
        engine.assertLocked();
        for (Attempt attempt : capacity.attempts()) {
            attempt.group.attempts.add(attempt);
            attempt.start();
        }
    }

    /** When the oldest attempt of the group started, or {@link PoolTime#NEVER}. */
    long oldestStart(KeyGroup<T> group) {
        return group.attempts.isEmpty() ? NEVER : group.attempts.get(0).startedAt;
    }

    /** The threads that run the group's attempts, and that of the last attempt to be written off. */
    List<Thread> workers(KeyGroup<T> group) {
        engine.assertLocked();
        return Stream.concat(group.attempts.stream(), Stream.ofNullable(lastWrittenOff))
                .flatMap(attempt -> Stream.ofNullable(attempt.worker))
                .toList();
    }

    /** Whether an attempt of the group is still within its deadline. */
    boolean isTrying(KeyGroup<T> group) {
        return !group.attempts.isEmpty() && !group.attempts.get(group.attempts.size() - 1).overdue;
    }

    private int unaskedDemand(KeyGroup<T> group) {
        if (!group.pacer.allowsUnasked()) {
            return 0;
        }
        if (group != inventory.main) {
            return group.renewing.size();
        }
        if (capacity.live() >= initialSize) {
            initialSize = 0;
        }
        int ofOthers = capacity.opening() - group.attempts.size();
        int fill = Math.max(engine.limits.minSize(), initialSize) - capacity.live() - ofOthers;
        int probe = group.pacer.currentFailure() != null ? 1 : 0;
        return Math.max(Math.max(fill, 0) + group.renewing.size(), probe);
    }

    private boolean mayStart(KeyGroup<T> group, long now) {
        if (group.promised > 0 && !group.pacer.allowsParallel(now)) {
            return false;
        }
        Limits limits = engine.limits;
        int slow = capacity.opening() - countPrompt(capacity.attempts(), now);
        int caution = Math.max(0, capacity.hung() + slow - (limits.hungLimit() - RESERVE));
        long readyAt = group.pacer.readyAt(now, limits, Math.min(caution, RESERVE + 2));
        if (readyAt > now) {
            engine.keeper.wakeBy(readyAt);
            return false;
        }
        return capacity.opening() - slow < MOST_IN_PARALLEL;
    }

    private int countPrompt(Iterable<Attempt> among, long now) {
        int count = 0;
        for (Attempt attempt : among) {
            count += now < attempt.slowAt ? 1 : 0;
        }
        return count;
    }

    private void start(KeyGroup<T> group, long now) {
        Attempt attempt = new Attempt(group, now);
        capacity.addOpening(attempt.counted);
        group.attempts.add(attempt);
        engine.time.jvmPauses.ensureBeating(now);
        engine.keeper.wakeBy(attempt.slowAt);
        attempt.start();
    }

    private boolean writeOffOneSlow(long now) {
        for (Attempt attempt : capacity.attempts()) {
            if (now >= attempt.slowAt) {
                return tryWriteOff(attempt) && capacity.hasRoom();
            }
        }
        return false;
    }

    private boolean tryWriteOff(Attempt attempt) {
        if (!capacity.tryAddHung(attempt.hung)) {
            return false;
        }
        attempt.writtenOff = true;
        lastWrittenOff = attempt;
        uncount(attempt);
        return true;
    }

    private void uncount(Attempt attempt) {
        capacity.removeOpening(attempt.counted);
        attempt.group.attempts.remove(attempt);
    }

    private void recordFailure(Attempt attempt, FailureReason reason, Throwable error, long now) {
        KeyGroup<T> group = attempt.group;
        if (inventory.mode == PoolMode.CLOSED
                || !group.pacer.failed(
                        attempt.round, new OpenPacer.Failure(reason, error, now), inventory.random.nextDouble())) {
            return;
        }
        if (group == inventory.main) {
            outageLog.failed(group.pacer, now);
        }
        engine.events.openFailed(error);
        for (Waiter<T> waiter : group.waiters.toList()) {
            if (waiter.policy.impatient()) {
                engine.dispatcher.fail(waiter, group.reasonToGive(reason), null);
            }
        }
    }

    private void adopt(Attempt attempt, T item, long now) {
        // The group may have been dropped as unused while a written-off attempt was out.
        KeyGroup<T> group = inventory.group(attempt.group.key);
        if (group == inventory.main) {
            outageLog.succeeded(group.pacer, now);
        }
        group.pacer.succeeded(attempt.startedAt, now);
        inventory.opened += attempt.slot == null ? 1 : 0;
        Slot<T> slot = new Slot<>(
                item,
                group,
                engine.idBase + inventory.opened,
                now,
                attempt.lifeLimit,
                inventory.random.nextDouble(),
                engine.time.jvmPauses,
                engine.leakDetector.dropped);
        attempt.slot = slot;
        engine.events.opened(slot, now - attempt.startedAt);
        if (attempt.writtenOff && !capacity.hasRoom() && !group.attempts.isEmpty()) {
            // This resource is open already, so it takes the place of the newest attempt, which may be just as slow.
            tryWriteOff(group.attempts.get(group.attempts.size() - 1));
        }
        if (!capacity.hasRoom()) {
            engine.closer.closeUnwanted(slot, CloseCause.SURPLUS, attempt.writtenOff, now);
        } else if (attempt.purges != engine.control.purges || inventory.mode == PoolMode.CLOSED) {
            engine.closer.closeUnwanted(slot, engine.control.purgeCause, false, now);
        } else {
            inventory.add(slot);
            Waiter<T> waiter = group.oldestWaiter();
            if (waiter != null) {
                waiter.openNanos = waiter.heldUpBy(attempt.startedAt, now);
            }
            engine.checker.offerAnswered(slot, attempt.startedAt, now);
            if (!group.renewing.isEmpty()) {
                engine.dispatcher.closeWhenFree(group.renewing.iterator().next(), CloseCause.LIFETIME, now);
            }
            engine.keeper.sweepBy(slot.renewAt(engine.limits));
        }
    }

    final class Attempt extends WorkerJob {
        private final KeyGroup<T> group;
        private final long round;
        private final long startedAt;
        private final long slowAt;
        private final long deadline;
        private final long purges = engine.control.purges;
        private final LinkedQueue.Node<Attempt> counted = new LinkedQueue.Node<>(this);
        private final LinkedQueue.Node<Object> hung = new LinkedQueue.Node<>(this);
        private @Nullable Slot<T> slot;
        private boolean overdue;
        private boolean writtenOff;
        private volatile @Nullable Thread worker;
        private @Nullable T item;
        private long lifeLimit = NEVER;
        private FailureReason reason = FailureReason.UNREACHABLE;

        Attempt(KeyGroup<T> group, long now) {
            super(engine);
            this.group = group;
            this.round = group.pacer.started(now);
            this.startedAt = now;
            this.slowAt = now + group.pacer.slowAfter(engine.limits);
            this.deadline = now + engine.limits.connectTimeout();
        }

        @Override
        void work() throws Exception {
            worker = Thread.currentThread();
            try {
                T opened = Objects.requireNonNull(engine.source.open(group.key), "open() returned null");
                item = opened;
                lifeLimit = engine.source.lifeLimit(opened);
            } catch (Throwable e) {
                reason = engine.source.classify(e);
                throw e;
            }
        }

        @Override
        void done(@Nullable Throwable failure, long now) {
            capacity.removeHung(hung);
            lastWrittenOff = equals(lastWrittenOff) ? null : lastWrittenOff;
            uncount(this);
            if (slot != null && (slot.disposal != null || inventory.slots().contains(slot))) {
                // An Error cut an earlier run of this method short after it had placed the slot. The repair does the
                // rest.
                return;
            }
            group.pacer.answered(startedAt);
            if (item != null) {
                adopt(this, item, now);
            } else if (!overdue) {
                recordFailure(this, reason, Objects.requireNonNull(failure), now);
            }
        }
    }
}
