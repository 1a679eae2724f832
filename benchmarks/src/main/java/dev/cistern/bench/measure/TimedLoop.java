package dev.cistern.bench.measure;

import java.time.Duration;

/** How many times one thread ran a task back to back, and how long that took. */
public record TimedLoop(long count, long nanos) {
    /** The task to repeat. It is told how many runs came before. */
    public interface Task<E extends Exception> {
        void run(long earlier) throws E;
    }

    /** Runs the task at least once, and until the time is over. */
    public static <E extends Exception> TimedLoop of(Task<E> task, Duration length) throws E {
        long start = System.nanoTime();
        long count = 0;
        long elapsed;
        do {
            task.run(count++);
            elapsed = System.nanoTime() - start;
        } while (elapsed < length.toNanos());
        return new TimedLoop(count, elapsed);
    }

    public double perSecond() {
        return count * 1e9 / nanos;
    }

    public double nanosEach() {
        return (double) nanos / count;
    }
}
