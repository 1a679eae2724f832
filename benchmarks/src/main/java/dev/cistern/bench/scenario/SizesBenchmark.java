package dev.cistern.bench.scenario;

import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.FullPool;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.scenario.JmhTrial.Pace;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The cycle of {@link BorrowBenchmark} in pools of other sizes, and with most connections lent to someone else. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls open.
public class SizesBenchmark {
    @Param
    public Contender contender;

    @Param("10")
    public int size;

    @Param("10")
    public int free;

    private final ExecutorService holder = Executors.newSingleThreadExecutor();
    private List<Connection> held = List.of();
    private OpenPool pool;
    private DataSource dataSource;

    private record Shape(int size, int free) {
        void compare(Arena arena, String title, String method, List<Integer> threads)
                throws IOException, InterruptedException {
            var parameters = Map.of("size", String.valueOf(size), "free", String.valueOf(free));
            new Workload(SizesBenchmark.class, parameters, TimeUnit.MICROSECONDS, Pace.SURVEY)
                    .compare(
                            arena,
                            title + " (" + this + ")",
                            "JMH, on a do-nothing driver, in a pool that has opened all its connections. " + method,
                            threads);
        }

        @Override
        public String toString() {
            return free == size ? String.valueOf(size) : free + "-of-" + size;
        }
    }

    static void compareIdle(Arena arena) throws IOException, InterruptedException {
        var shapes = List.of(new Shape(1, 1), new Shape(10, 10), new Shape(100, 100), new Shape(1000, 1000));
        for (Shape shape : arena.chosen(shapes)) {
            shape.compare(arena, "Borrow and return by pool size", "Nobody else holds any.", List.of(1, 8));
        }
    }

    static void compareNearlyFull(Arena arena) throws IOException, InterruptedException {
        var shapes = List.of(new Shape(100, 1), new Shape(100, 2), new Shape(1000, 1), new Shape(1000, 2));
        for (Shape shape : arena.chosen(shapes)) {
            shape.compare(
                    arena,
                    "Borrow and return with few connections free",
                    "Another thread borrowed all, and gave back only the last " + shape.free() + ".",
                    List.of(shape.free()));
        }
    }

    @Setup
    public void open() throws Exception {
        pool = FullPool.open(contender, size);
        dataSource = pool.dataSource();
        if (free < size) {
            held = holder.submit(this::holdAllButTheFree).get();
        }
    }

    @TearDown
    public void close() throws SQLException {
        holder.shutdown();
        OpenPool.giveBack(held);
        pool.close();
    }

    @Benchmark
    public void borrow(Blackhole blackhole) throws SQLException {
        BorrowBenchmark.cycle(dataSource, blackhole);
    }

    private List<Connection> holdAllButTheFree() throws SQLException {
        List<Connection> all = pool.hold(size);
        OpenPool.giveBack(all.subList(size - free, size));
        return all.subList(0, size - free);
    }
}
