package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.NEVER;

import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import org.jspecify.annotations.Nullable;

/** Checks resources that have no recent proof of life, in the background. Guarded by the engine's lock. */
final class Checker<T> {
    /** The most checks that may run at once in a group, not counting slow ones. */
    private static final int MOST_IN_PARALLEL = 32;

    /**
     * A check that has run this long is slow: waiters no longer count on it, and other resources are tried beside it.
     */
    private static final long SLOW = 250 * MILLI;

    private final Engine<T> engine;
    private final LinkedQueue<Check> checks = new LinkedQueue<>();

    Checker(Engine<T> engine) {
        this.engine = engine;
    }

    /** Starts checks for this many waiters, and returns how many of those waiters no check will serve. */
    int checkFor(KeyGroup<T> group, int waiters, long now) {
        engine.assertLocked();
        if (waiters == 0 && !group.rechecking) {
            return 0;
        }
        int prompt = countPrompt(group, now);
        Slot<T> slot;
        while (prompt < Math.min(waiters, MOST_IN_PARALLEL) && (slot = group.holdIdle(0)) != null) {
            if (slot.provenAt >= engine.time.trustedSince(now)) {
                // The slot has been returned, with a fresh proof of life, since the dispatcher looked for one.
                engine.dispatcher.offerProven(slot, now);
                return checkFor(group, waiters - 1, now);
            }
            prompt += start(slot, CheckOccasion.BORROW, now) ? 1 : 0;
        }
        if (group.rechecking) {
            group.rechecking = false;
            for (Slot<T> suspect : group.slots()) {
                if (suspect.provenAt < engine.time.suspectBefore() && !checkIfIdle(suspect, now)) {
                    group.rechecking = true;
                    break;
                }
            }
            prompt = countPrompt(group, now);
        }
        return prompt >= MOST_IN_PARALLEL ? 0 : Math.max(0, waiters - prompt);
    }

    /** Checks a slot unless it is in use. False means that too many checks are running: try again soon. */
    boolean checkIfIdle(Slot<T> slot, long now) {
        engine.assertLocked();
        if (slot.isIdle() && countPrompt(slot.group, now) >= MOST_IN_PARALLEL) {
            return false;
        }
        if (slot.tryHoldIdle(0)) {
            start(slot, CheckOccasion.IDLE, now);
        }
        return true;
    }

    /**
     * Starts a check of a held slot. A slot that has outlived its lifetime is retired instead, and the result is false.
     */
    boolean start(Slot<T> slot, CheckOccasion occasion, long now) {
        return begin(new HealthCheck(slot, occasion, now), now);
    }

    /** Pays the debt of a held slot. That has a check's deadline, and waiters count on it as they do on a check. */
    void startPayment(Slot<T> slot, long now) {
        begin(new Payment(slot, now), now);
    }

    private boolean begin(Check check, long now) {
        engine.assertLocked();
        Slot<T> slot = check.slot;
        if (now >= slot.expiresAt(engine.limits)) {
            engine.closer.retire(slot, CloseCause.LIFETIME, now);
            return false;
        }
        checks.add(check.running);
        slot.group.checks.add(check);
        engine.time.jvmPauses.ensureBeating(now);
        engine.keeper.wakeBy(Math.min(now + SLOW, check.deadline));
        check.start();
        return true;
    }

    /**
     * Hands on a held slot whose resource has answered a call begun at {@code askedAt}. If the JVM has paused since
     * then, the answer may be old, so the slot is checked again.
     */
    void offerAnswered(Slot<T> slot, long askedAt, long now) {
        engine.assertLocked();
        if (engine.time.jvmPauses.anySince(askedAt) && !slot.isMarkedForClose()) {
            start(slot, CheckOccasion.IDLE, now);
        } else {
            engine.dispatcher.offerProven(slot, now);
        }
    }

    /**
     * Takes over a slot that was left held when an {@link Error} cut a change short. Nothing says how far that change
     * had got, so the resource is checked.
     */
    void takeOver(Slot<T> slot, long now) {
        engine.assertLocked();
        if (slot.isMarkedForClose()) {
            engine.dispatcher.offerProven(slot, now);
        } else {
            start(slot, CheckOccasion.RETURN, now);
        }
    }

    /** See {@link Control#checkGoesOnAsErrand}. */
    void goesOnAsErrand(T item) {
        engine.assertLocked();
        Check check = checks.firstThat(each -> each.slot.item() == item);
        if (check != null) {
            check.onErrand = true;
        }
    }

    boolean isChecking(Slot<T> slot) {
        return slot.group.checks.stream().anyMatch(check -> check.slot == slot);
    }

    /** The checker's part of a {@link Repair}. */
    void rebuild() {
        engine.assertLocked();
        for (Check check : checks.toList()) {
            if (check.slot.isRetired()) {
                checks.remove(check.running);
            } else {
                check.slot.group.checks.add(check);
                check.start();
            }
        }
    }

    /** Aborts checks that are past their deadline, and returns when to call again. */
    long expire(long now) {
        engine.assertLocked();
        long next = NEVER;
        for (Check check : checks.toList()) {
            if (now >= check.deadline) {
                if (!check.onErrand) {
                    doubtOthers(check.slot);
                }
                engine.closer.abortUnderCheck(check.slot, check, now);
                forget(check);
                continue;
            }
            long slowAt = check.startedAt + SLOW;
            if (now >= slowAt && !check.reportedSlow && !check.onErrand) {
                check.reportedSlow = true;
                doubtOthers(check.slot);
            }
            next = Math.min(next, now < slowAt ? Math.min(slowAt, check.deadline) : check.deadline);
        }
        return next;
    }

    /** When the oldest check of the group started, or {@link PoolTime#NEVER}. */
    long oldestStart(KeyGroup<T> group) {
        return group.checks.isEmpty() ? NEVER : group.checks.get(0).startedAt;
    }

    private int countPrompt(KeyGroup<T> group, long now) {
        int count = 0;
        for (Check check : group.checks) {
            count += !check.onErrand && now - check.startedAt < SLOW ? 1 : 0;
        }
        return count;
    }

    /**
     * Makes every resource suspect because this one has failed or stalled. If it was suspect already, its failure is no
     * news, so one outage voids the proofs of life only once.
     */
    private void doubtOthers(Slot<T> failing) {
        if (failing.provenAt >= engine.time.suspectBefore()) {
            engine.time.suspectAll();
        }
        failing.group.rechecking = true;
    }

    private void forget(Check check) {
        checks.remove(check.running);
        check.slot.group.checks.remove(check);
    }

    /** A call on a held slot, under the deadline of a check. If it fails, the slot is retired. */
    abstract class Check extends WorkerJob {
        final Slot<T> slot;
        final long startedAt;
        private final long deadline;
        private boolean reportedSlow;
        private boolean passed;

        /** Whether the resource has answered, and the source now uses it for something else. */
        private boolean onErrand;

        private final LinkedQueue.Node<Check> running = new LinkedQueue.Node<>(this);

        Check(Slot<T> slot, long now) {
            super(engine);
            this.slot = slot;
            this.startedAt = now;
            this.deadline = now + engine.limits.validationTimeout();
        }

        /** Runs on a worker, without the lock. */
        abstract boolean passes() throws Exception;

        abstract void handOn(long now);

        @Override
        final void work() throws Exception {
            passed = passes();
        }

        @Override
        final void done(@Nullable Throwable failure, long now) {
            if (!running.isLinked()) {
                if (slot.disposal != null) {
                    slot.disposal.threadReturned(now);
                }
                return;
            }
            forget(this);
            if (passed) {
                handOn(now);
            } else {
                engine.events.checkFailed(slot, failure);
                doubtOthers(slot);
                CloseCause markedFor = slot.cause;
                engine.closer.retire(slot, markedFor != null ? markedFor : CloseCause.FAILED_CHECK, now);
            }
        }
    }

    private final class HealthCheck extends Check {
        private final CheckOccasion occasion;

        HealthCheck(Slot<T> slot, CheckOccasion occasion, long now) {
            super(slot, now);
            this.occasion = occasion;
        }

        @Override
        boolean passes() throws Exception {
            return engine.source.check(slot.item(), occasion);
        }

        @Override
        void handOn(long now) {
            slot.provenAt = engine.time.exact();
            Waiter<T> waiter = slot.group.oldestWaiter();
            if (waiter != null) {
                waiter.checkNanos = waiter.heldUpBy(startedAt, now);
            }
            offerAnswered(slot, startedAt, now);
        }
    }

    /** The payment of a debt. It is no proof of life, since it may find nothing to send. */
    private final class Payment extends Check {
        Payment(Slot<T> slot, long now) {
            super(slot, now);
        }

        @Override
        boolean passes() throws Exception {
            engine.source.payDebt(slot.item());
            return true;
        }

        @Override
        void handOn(long now) {
            engine.dispatcher.offerReturned(slot, now);
        }
    }
}
