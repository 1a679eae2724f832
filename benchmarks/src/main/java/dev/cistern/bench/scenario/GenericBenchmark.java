package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.ObjectContender;
import dev.cistern.bench.scenario.JmhTrial.Pace;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** The cost of borrowing and returning a plain object. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls open.
public class GenericBenchmark {
    private static final String TITLE = "Generic pool";

    @Param
    public ObjectContender contender;

    private ObjectContender.Cycle cycle;

    /** All run on a JDK that can load Stormpot. Naming only Cistern in {@code --pools} leaves out the peers. */
    static void compare(Arena arena) throws IOException, InterruptedException {
        Options options = arena.options();
        Optional<Jdk> forStormpot = options.jdk.withVirtualThreads();
        if (forStormpot.isEmpty()) {
            arena.skip(TITLE + ": Stormpot", "it needs a JDK 21 or later; name one with --java-home");
        }
        boolean withPeers = !options.pools.equals(List.of(Contender.CISTERN));
        var workload = new Workload(GenericBenchmark.class, Map.of(), TimeUnit.MICROSECONDS, Pace.BRIEF);
        String method = "JMH. Borrow and return a plain object, in a pool of " + Contender.USUAL_SIZE + ".";
        for (int threads : options.threadsOr(List.of(1, 2, 8))) {
            Map<String, Trial> trials = new LinkedHashMap<>();
            for (ObjectContender pool : ObjectContender.values()) {
                boolean takesPart = switch (pool) {
                    case CISTERN -> options.pools.contains(Contender.CISTERN);
                    case COMMONS_POOL -> withPeers;
                    case STORMPOT -> withPeers && forStormpot.isPresent();
                };
                if (takesPart) {
                    trials.put(pool.title(), workload.trial(pool, threads, options));
                }
            }
            arena.compareRows(workload.table(TITLE, threads, method), forStormpot.orElse(options.jdk), trials);
        }
    }

    @Setup
    public void open() throws Exception {
        cycle = contender.open(Contender.USUAL_SIZE);
    }

    @Benchmark
    public void borrow(Blackhole blackhole) throws Throwable {
        cycle.run(blackhole);
    }
}
