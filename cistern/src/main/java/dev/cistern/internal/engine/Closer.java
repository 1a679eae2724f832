package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.NEVER;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.pool.CloseCause;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Closes resources in the background (I6). A close that hangs is escalated to an abort, and an abort that hangs is
 * written off. Guarded by the engine's lock.
 */
final class Closer<T> {
    private interface Step {
        void run() throws Exception;
    }

    private static final long ABORT_PATIENCE = SECOND;

    /**
     * A call that an {@link Error} ended may still be counted as running, so such a call is waited for only this long.
     */
    private static final long LOST_CALL_PATIENCE = SECOND / 4;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Capacity<T> capacity;

    Closer(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.capacity = engine.capacity;
    }

    /** Closes a held slot. */
    void retire(Slot<T> slot, CloseCause cause, long now) {
        engine.assertLocked();
        slot.retireFromHeld();
        remove(slot, cause).close(now);
    }

    /** Closes a held slot, and gives its place to another group. */
    void displace(Slot<T> slot, KeyGroup<T> heir, long now) {
        engine.assertLocked();
        slot.retireFromHeld();
        Disposal disposal = remove(slot, CloseCause.SURPLUS);
        disposal.heir = heir;
        heir.promised++;
        heir.needsRoom = false;
        disposal.close(now);
    }

    /** Takes a slot from its borrower and closes it. Returns false if the loan with this stamp has ended. */
    boolean revoke(Slot<T> slot, long stamp, CloseCause cause, long now) {
        engine.assertLocked();
        if (!(cause == CloseCause.ERROR ? slot.tryRevokeAnyhow(stamp) : slot.tryRevoke(stamp))) {
            return false;
        }
        Disposal disposal = remove(slot, cause);
        slot.revokedStamp = stamp;
        disposal.begin(now);
        return true;
    }

    /** Aborts a slot whose borrower is stuck cleaning it up. */
    void revokeReturn(Slot<T> slot, long stamp, CloseCause cause, long now) {
        engine.assertLocked();
        if (slot.tryRevokeReturn(stamp)) {
            remove(slot, cause).abort(now);
        }
    }

    /** Aborts a held slot whose check is stuck. The check must report to the slot's disposal when it returns. */
    void abortUnderCheck(Slot<T> slot, WorkerJob check, long now) {
        engine.assertLocked();
        slot.retireFromHeld();
        Disposal disposal = remove(slot, CloseCause.FAILED_CHECK);
        disposal.stuckCheck = check;
        disposal.abort(now);
    }

    /** Closes a resource that has just opened and has no place in the pool. */
    void closeUnwanted(Slot<T> slot, CloseCause cause, boolean outsideCap, long now) {
        engine.assertLocked();
        slot.retireFromHeld();
        Disposal disposal = count(slot, cause);
        disposal.close(now);
        if (outsideCap) {
            disposal.tryWriteOff(now);
        }
    }

    /** Aborts closes and writes off aborts that are past their deadline, and returns when to call again. */
    long expire(long now) {
        engine.assertLocked();
        long next = NEVER;
        for (Disposal disposal : capacity.disposals()) {
            if (now >= disposal.deadline && disposal.escalation == null) {
                disposal.escalate(now);
            }
            if (now >= disposal.deadline) {
                disposal.tryWriteOff(now);
            } else {
                next = Math.min(next, disposal.deadline);
            }
        }
        return next;
    }

    /** The closer's part of a {@link Repair}. */
    void rebuild(long now) {
        engine.assertLocked();
        for (Slot<T> slot : inventory.slots()) {
            if (slot.isRetired()) {
                CloseCause cause = slot.cause;
                remove(slot, cause != null ? cause : CloseCause.ERROR);
            }
        }
        for (Disposal disposal : capacity.disposals()) {
            disposal.resume(now);
        }
    }

    /**
     * Counts the slot as closing before it stops counting as live, so that an {@link Error} between the two cannot lose
     * it.
     */
    private Disposal remove(Slot<T> slot, CloseCause cause) {
        Disposal disposal = count(slot, cause);
        inventory.remove(slot);
        return disposal;
    }

    private Disposal count(Slot<T> slot, CloseCause cause) {
        slot.cause = cause;
        slot.tokenReference.clear();
        Disposal disposal = slot.disposal != null ? slot.disposal : new Disposal(slot, cause);
        capacity.addClosing(disposal.counted);
        slot.disposal = disposal;
        return disposal;
    }

    /**
     * The closing of one resource. It keeps the resource's place under the cap until every thread that works on the
     * resource has returned, or until it is written off as hung.
     */
    final class Disposal {
        private final Slot<T> slot;
        private final CloseCause cause;
        private @Nullable KeyGroup<T> heir;
        private final LinkedQueue.Node<Disposal> counted = new LinkedQueue.Node<>(this);
        private final LinkedQueue.Node<Object> hung = new LinkedQueue.Node<>(this);
        private @Nullable WorkerJob first;
        private @Nullable WorkerJob escalation;
        private @Nullable WorkerJob stuckCheck;
        private long deadline;

        Disposal(Slot<T> slot, CloseCause cause) {
            this.slot = slot;
            this.cause = cause;
        }

        void threadReturned(long now) {
            if (first != null && isBack(first) && isBack(escalation) && isBack(stuckCheck)) {
                capacity.removeHung(hung);
                freePlace(now);
            }
        }

        private boolean isBack(@Nullable WorkerJob job) {
            return job == null || job.hasReturned();
        }

        private void begin(long now) {
            if (slot.isInCall() || cause == CloseCause.ABORTED || stuckCheck != null) {
                abort(now);
            } else {
                close(now);
            }
        }

        private void resume(long now) {
            if (heir != null) {
                heir.promised++;
            }
            if (first == null) {
                begin(now);
            }
        }

        private void close(long now) {
            if (cause == CloseCause.ERROR || slot.hitByError) {
                // Even a rollback could read the answer to a request that the Error left half done.
                abort(now);
            } else {
                first = run(now + engine.limits.validationTimeout(), this::closeOrAbort);
            }
        }

        /** Cancels, aborts and then closes a resource that another thread may still be using. */
        private void abort(long now) {
            first = run(now + ABORT_PATIENCE, () -> {
                boolean cutOff = false;
                try {
                    try {
                        engine.source.cancel(slot.item());
                    } finally {
                        cutOff = engine.source.abort(slot.item());
                    }
                } finally {
                    if (!cutOff) {
                        awaitLastCall();
                    }
                    closeOrAbort();
                }
            });
        }

        /**
         * Waits for the borrower's running call, because work that arrives after the close's rollback might be
         * committed. It polls, so that ending a call need not signal anyone and stays cheap.
         */
        private void awaitLastCall() {
            long start = System.nanoTime();
            for (long pause = PoolTime.MILLI; slot.isInCall(); pause = Math.min(2 * pause, SECOND / 4)) {
                boolean mayBeLost = cause == CloseCause.ERROR || slot.isWrecked(slot.stamp());
                if (mayBeLost && System.nanoTime() - start >= LOST_CALL_PATIENCE) {
                    return;
                }
                Thread.interrupted();
                LockSupport.parkNanos(pause);
            }
        }

        private void escalate(long now) {
            escalation = run(now + ABORT_PATIENCE, () -> engine.source.abort(slot.item()));
        }

        private void closeOrAbort() throws Exception {
            try {
                engine.source.close(slot.item());
            } catch (Exception | Error e) {
                engine.source.abort(slot.item());
                throw e;
            }
        }

        private WorkerJob run(long by, Step step) {
            deadline = by;
            engine.keeper.wakeBy(by);
            WorkerJob job = new WorkerJob(engine) {
                @Override
                void work() throws Exception {
                    step.run();
                }

                @Override
                void done(@Nullable Throwable failure, long now) {
                    if (failure != null) {
                        engine.events.closeFailed(slot, failure);
                    }
                    threadReturned(now);
                }
            };
            job.start();
            return job;
        }

        private void tryWriteOff(long now) {
            if (capacity.tryAddHung(hung)) {
                freePlace(now);
            }
        }

        private void freePlace(long now) {
            if (!counted.isLinked()) {
                return;
            }
            inventory.countClosed(cause);
            capacity.removeClosing(counted);
            engine.events.closed(slot, cause, now - slot.openedAt);
            if (heir != null) {
                heir.promised--;
                if (!heir.waiters.isEmpty()) {
                    engine.opener.openOne(heir, now);
                }
            }
        }
    }
}
