package dev.cistern.bench.measure;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

/** Measures the time and the memory of one run of work that is too long for JMH. */
public final class Stopwatch {
    private final boolean weighed;
    private final long heapBefore;
    private final AtomicReference<Object> used = new AtomicReference<>();
    private volatile long started;
    private volatile boolean running;
    private long nanos;
    private long retained;

    public Stopwatch(boolean weighed) {
        this.weighed = weighed;
        heapBefore = weighed ? LiveHeap.bytes() : 0;
    }

    /** Starts the clock from zero. */
    public void start() {
        started = System.nanoTime();
        running = true;
    }

    /** Measures the live heap, if this run is to be weighed. The clock stands still meanwhile. */
    public void weighHeap() {
        if (weighed) {
            running = false;
            long soFar = System.nanoTime() - started;
            retained = LiveHeap.bytes() - heapBefore;
            started = System.nanoTime() - soFar;
            running = true;
        }
    }

    /** Publishes an object, so that escape analysis cannot drop a wrapper that any real caller pays for. */
    public void consume(Object object) {
        used.lazySet(object);
    }

    /**
     * Makes compiled code read fields anew, as a call into a real driver would. Otherwise a wrapper's checks could
     * leave the loop. On x86 this is no instruction.
     */
    public static void forceFieldReloads() {
        VarHandle.acquireFence();
    }

    public void stop() {
        nanos = System.nanoTime() - started;
        running = false;
    }

    /** Whether the clock is running and has passed the limit. Any thread may ask. */
    public boolean runsLongerThan(Duration limit) {
        return running && System.nanoTime() - started > limit.toNanos();
    }

    public long nanos() {
        return nanos;
    }

    /** How many more bytes were live at {@link #weighHeap} than when the stopwatch was made. */
    public long retainedBytes() {
        return retained;
    }
}
