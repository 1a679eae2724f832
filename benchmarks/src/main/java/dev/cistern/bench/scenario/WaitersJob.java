package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.measure.Lap;
import dev.cistern.bench.measure.VirtualCrowd;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a long queue weighs, and how fast it drains. */
record WaitersJob() implements Job {
    private static final String TITLE = "Draining waiters";

    static void compare(Arena arena) throws IOException, InterruptedException {
        Optional<Jdk> jdk = arena.virtualThreadJdk(TITLE);
        if (jdk.isPresent()) {
            String work = """
                    Virtual threads park on an exhausted pool of %d on the do-nothing driver. The clock runs from the holder's
                    return until each has borrowed and returned. Memory includes the threads and their stacks.""".formatted(Contender.USUAL_SIZE);
            GrowthTrial.compare(arena, jdk.get(), TITLE, work, new WaitersJob());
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

    /** Long enough for several laps: in one that meets new branches, the JVM decompiles each parked thread's frames. */
    @Override
    public Duration window() {
        return Duration.ofSeconds(4);
    }

    @Override
    public int run(OpenPool pool, int waiters, Lap lap) throws Exception {
        List<Connection> held = pool.hold(Contender.USUAL_SIZE);
        // Joining the queue has the time limit too.
        lap.start();
        var crowd = new VirtualCrowd(waiters, () -> {
            try (Connection connection = pool.dataSource().getConnection()) {
                lap.use(connection);
            }
        });
        crowd.awaitParked();
        lap.peak();
        lap.start();
        OpenPool.giveBack(held);
        crowd.awaitEnd();
        return waiters;
    }
}
