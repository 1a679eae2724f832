package dev.cistern.bench.soak;

import dev.cistern.bench.measure.LiveHeap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The live heap and the threads, sampled between rounds. The first sample is the baseline. */
final class Footprint {
    /** The heap may grow by this much, since classes load and caches fill as each kind of fault first occurs. */
    private static final long HEAP_SLACK = 3 << 20;

    /** The drivers and the JDK start a few timers and cleaners on demand. */
    private static final int THREAD_SLACK = 4;

    private record Sample(long heap, long poolThreads, long otherThreads) {}

    private final int mostPoolThreads;
    private final List<Sample> samples = new ArrayList<>();

    /** The pool's workers linger for a while after a burst: up to a check, a close and a connect for each place. */
    Footprint(int maxSize) {
        mostPoolThreads = 3 * maxSize + THREAD_SLACK;
    }

    /** Takes a sample, leaving out the bytes that the soak itself keeps. */
    void sample(long ownBytes) {
        samples.add(new Sample(LiveHeap.bytes() - ownBytes, poolThreads(), otherThreads()));
    }

    Verdict heap() {
        long first = samples.get(0).heap();
        long last = samples.get(samples.size() - 1).heap();
        return Verdict.of(
                "heap",
                last - first <= HEAP_SLACK,
                "%,d kB live after the first round, %,d kB after the last",
                first >> 10,
                last >> 10);
    }

    /** Judges the thread counts. The pool must have been closed first. */
    Verdict threads() {
        long most = samples.stream().mapToLong(Sample::poolThreads).max().orElseThrow();
        long left = poolThreads();
        long first = samples.get(0).otherThreads();
        long last = otherThreads();
        return Verdict.of(
                "threads",
                most <= mostPoolThreads && left == 0 && last <= first + THREAD_SLACK,
                "the pool had at most %d and left %d after close; others: %d after the first round, %d at the end",
                most,
                left,
                first,
                last);
    }

    private static long poolThreads() {
        return threadNames().filter(name -> name.startsWith("cistern-")).count();
    }

    private static long otherThreads() {
        return threadNames()
                .filter(name -> !name.startsWith("cistern-") && !name.startsWith("fault-proxy-"))
                .count();
    }

    private static Stream<String> threadNames() {
        return Thread.getAllStackTraces().keySet().stream().map(Thread::getName);
    }
}
