package dev.cistern.pool;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Limits;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.engine.Source;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A pool of any resource that is expensive to open, on the engine that pools JDBC connections. Safe for use by many threads.
 *
 * @param <T> the resource
 */
public final class Pool<T> implements AutoCloseable {
    private final Engine<T> engine;

    private Pool(Engine<T> engine) {
        this.engine = engine;
    }

    public static <T> Builder<T> builder(Lifecycle<T> lifecycle) {
        return new Builder<>(Objects.requireNonNull(lifecycle, "lifecycle"));
    }

    /**
     * Borrows a resource, within {@code acquireTimeout}.
     *
     * @throws AcquireException if none can be had
     */
    public Lease<T> acquire() {
        return acquire(Engine.DEFAULT_TIMEOUT);
    }

    /**
     * Borrows a resource, within this time. Zero means not to queue behind other borrowers.
     *
     * @throws AcquireException if none can be had
     */
    public Lease<T> acquire(Duration timeout) {
        return acquire(PoolTime.timeout(timeout));
    }

    /**
     * Borrows a resource that was opened for an equal key, within {@code acquireTimeout}. All keys share one cap, and
     * idle capacity moves to the keys that need it.
     *
     * @param key immutable, with {@code equals} and {@code hashCode} that are quick and do not block
     * @throws AcquireException if none can be had
     */
    public Lease<T> acquireFor(Object key) {
        return acquireSlowly(Objects.requireNonNull(key, "key"), Engine.DEFAULT_TIMEOUT);
    }

    public PoolStats stats() {
        return engine.control().stats();
    }

    /** Judges the pool without queueing behind its borrowers, in a second at most. */
    public PoolHealth health() {
        return engine.control().health();
    }

    /** Fails the waiters, waits up to {@code closeTimeout} for leases to end, and closes every resource. */
    @Override
    public void close() {
        engine.control().close();
    }

    private Lease<T> acquire(long timeout) {
        Slot<T> slot = engine.tryAcquire();
        if (slot == null) {
            return acquireSlowly(null, timeout);
        }
        try {
            return Lease.of(engine, slot);
        } catch (Error e) {
            // With no lease nobody can return it. A store is all that a full stack or heap is sure to allow.
            slot.hitByError = true;
            throw e;
        }
    }

    private Lease<T> acquireSlowly(@Nullable Object key, long timeout) {
        Slot<T> slot = null;
        try {
            slot = engine.acquire(key, timeout);
            return Lease.of(engine, slot);
        } catch (Error e) {
            if (slot != null) {
                slot.hitByError = true;
            }
            throw e;
        } catch (Refusal refusal) {
            throw new AcquireException(refusal.reason(), refusal.getMessage(), refusal.getCause());
        }
    }

    /**
     * Builds a {@link Pool}.
     *
     * @param <T> the resource
     */
    public static final class Builder<T> extends PoolBuilder<Builder<T>> {
        private final Lifecycle<T> lifecycle;

        private Builder(Lifecycle<T> lifecycle) {
            this.lifecycle = lifecycle;
        }

        /**
         * Starts the pool, which opens {@code minSize} resources in the background.
         *
         * @throws IllegalArgumentException if settings contradict each other
         */
        public Pool<T> build() {
            PoolSettings.checkTogether(settings);
            Settings named = PoolSettings.named(settings);
            return new Pool<>(new Engine<>(
                            named.require(PoolSettings.NAME),
                            new LifecycleSource<>(lifecycle),
                            Limits.of(named),
                            Clock.SYSTEM,
                            List.copyOf(listeners))
                    .start());
        }
    }

    private record LifecycleSource<T>(Lifecycle<T> lifecycle) implements Source<T> {
        @Override
        public T open(@Nullable Object key) throws Exception {
            return key == null ? lifecycle.open() : lifecycle.open(key);
        }

        @Override
        public boolean check(T item, CheckOccasion occasion) throws Exception {
            return lifecycle.check(item);
        }

        @Override
        public void close(T item) throws Exception {
            lifecycle.close(item);
        }

        @Override
        public boolean abort(T item) throws Exception {
            lifecycle.abort(item);
            return true;
        }

        @Override
        public FailureReason classify(Throwable openFailure) {
            return openFailure instanceof UnsupportedOperationException
                    ? FailureReason.MISCONFIGURED
                    : FailureReason.UNREACHABLE;
        }

        @Override
        public String noun() {
            return "resource";
        }
    }
}
