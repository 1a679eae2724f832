package dev.cistern.proofs.ordering;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Limits;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.engine.Source;
import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.FailureReason;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** A real engine with its one slot on loan. It has no threads and its time stands still, so that millions can be made. */
final class SingleSlotPool implements Clock {
    /** Plain fields, which only the pool's hand-overs can order. */
    static final class Resource {
        int first;
        int second;
        boolean closed;
    }

    private static final Limits LIMITS =
            Limits.of(Settings.DEFAULTS.with(PoolSettings.MIN_SIZE, 0).with(PoolSettings.MAX_SIZE, 1));

    @SuppressWarnings("StaticAssignmentOfThrowable") // Its stack trace would cost more than the rest of a sample.
    private static final RejectedExecutionException NO_THREAD = new RejectedExecutionException();

    final Engine<Resource> engine;
    final Slot<Resource> slot;
    final long stamp;
    private final Object token;

    SingleSlotPool() {
        engine = new Engine<>("proof", new Resources(), LIMITS, this, List.of());
        try {
            slot = engine.acquire(null, Engine.DEFAULT_TIMEOUT);
        } catch (Refusal refusal) {
            throw new IllegalStateException(refusal);
        }
        stamp = slot.stamp();
        token = slot.takeToken();
    }

    static SingleSlotPool idle() {
        SingleSlotPool pool = new SingleSlotPool();
        pool.endLoan();
        return pool;
    }

    /** As a handle does it. False if a call is running. */
    boolean endLoan() {
        return engine.tryRelease(slot, stamp, token) || endLoanWithCleanUp();
    }

    boolean endLoanWithCleanUp() {
        boolean ended = engine.beginReturn(slot, stamp, token);
        if (ended) {
            engine.finishReturn(slot, false);
        }
        return ended;
    }

    boolean tryBorrow() {
        return engine.acquireAtHand(null) != null;
    }

    @Override
    public long nanoTime() {
        return 0;
    }

    @Override
    public long wallMillis() {
        return 0;
    }

    @Override
    public void parkUntil(long nanoTime) {}

    /** Runs the job here, and has the engine believe that the system had no thread for it. */
    @Override
    public Runnable handingOver(Runnable job) {
        job.run();
        throw NO_THREAD;
    }

    private static final class Resources implements Source<Resource> {
        @Override
        public Resource open(@Nullable Object key) {
            return new Resource();
        }

        @Override
        public boolean check(Resource item, CheckOccasion occasion) {
            return true;
        }

        @Override
        public void close(Resource item) {
            item.closed = true;
        }

        @Override
        public boolean abort(Resource item) {
            return true;
        }

        @Override
        public FailureReason classify(Throwable openFailure) {
            return FailureReason.UNREACHABLE;
        }

        @Override
        public String noun() {
            return "resource";
        }
    }
}
