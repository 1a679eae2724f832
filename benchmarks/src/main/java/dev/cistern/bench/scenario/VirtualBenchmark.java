package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.measure.VirtualCrowd;
import dev.cistern.bench.pools.Contender;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.infra.Blackhole;

/** The cycle of {@link BorrowBenchmark} by threads that borrow once, so that no cache per thread can help. */
public class VirtualBenchmark {
    private static final String TITLE = "One virtual thread per borrow";
    private static final int BATCH = 1000;

    static void compare(Arena arena) throws IOException, InterruptedException {
        Optional<Jdk> jdk = arena.virtualThreadJdk(TITLE);
        if (jdk.isEmpty()) {
            return;
        }
        var workload = new Workload(VirtualBenchmark.class);
        String method = """
                JMH, on a do-nothing driver and a pool of %d. A thread starts %d virtual threads, which each borrow and
                return once, and waits for them. The figures include the threads' own cost.""".formatted(Contender.USUAL_SIZE, BATCH);
        arena.compare(workload.table(TITLE, 1, method), jdk.get(), pool -> workload.trial(pool, 1, arena.options()));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void borrow(NoOpPool pool, Blackhole blackhole) throws InterruptedException, ExecutionException {
        new VirtualCrowd(BATCH, () -> BorrowBenchmark.cycle(pool.dataSource, blackhole)).awaitEnd();
    }
}
