package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.GrowthTrial;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Jdk;
import dev.cistern.bench.harness.SizedWork;
import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.measure.VirtualCrowd;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How much memory a long queue of waiting borrowers takes, and how fast it drains. */
record WaitersScenario() implements SizedWork {
    private static final String TITLE = "Draining waiters";

    static void run(Harness harness) throws IOException, InterruptedException {
        Optional<Jdk> jdk = harness.virtualThreadJdk(TITLE);
        if (jdk.isPresent()) {
            String description = """
                    Virtual threads park on an exhausted pool of %d on the do-nothing driver. The clock runs from the holder's
                    return until each has borrowed and returned. Memory includes the threads and their stacks.""".formatted(Contender.USUAL_SIZE);
            GrowthTrial.compare(harness, jdk.get(), TITLE, description, new WaitersScenario());
        }
    }

    @Override
    public String unit() {
        return "waiter";
    }

    @Override
    public List<Integer> sizes() {
        return List.of(10_000, 100_000);
    }

    /** The window allows several laps, since a lap that meets new branches pays to deoptimize every parked thread. */
    @Override
    public Duration window() {
        return Duration.ofSeconds(12);
    }

    @Override
    public int run(OpenPool pool, int waiters, Stopwatch stopwatch) throws Exception {
        List<Connection> held = pool.hold(Contender.USUAL_SIZE);
        // The stopwatch also runs while the threads queue up, so that the time limit covers that part.
        stopwatch.start();
        var crowd = new VirtualCrowd(waiters, () -> {
            try (Connection connection = pool.dataSource().getConnection()) {
                stopwatch.consume(connection);
            }
        });
        crowd.awaitParked();
        stopwatch.weighHeap();
        stopwatch.start();
        OpenPool.giveBack(held);
        crowd.awaitEnd();
        return waiters;
    }
}
