package dev.cistern.internal.engine;

import java.util.concurrent.locks.LockSupport;

/** The engine's only access to time, so that tests can move it. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public boolean isSteady() {
            return true;
        }

        @Override
        public void parkUntil(long nanoTime) {
            LockSupport.parkNanos(this, nanoTime - System.nanoTime());
        }
    };

    long nanoTime();

    long wallMillis();

    /** Whether time never jumps, so that a timer which fires very late means that the JVM has stood still. */
    default boolean isSteady() {
        return false;
    }

    /** Parks as {@link LockSupport} does, so it may return early. */
    void parkUntil(long nanoTime);

    /**
     * Wraps each job before it goes to another thread, so that a test's clock can wait for the job to begin before it
     * moves.
     */
    default Runnable handingOver(Runnable job) {
        return job;
    }
}
