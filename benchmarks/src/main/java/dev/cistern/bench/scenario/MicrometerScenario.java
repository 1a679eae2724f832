package dev.cistern.bench.scenario;

import com.zaxxer.hikari.HikariDataSource;
import dev.cistern.CisternDataSource;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import dev.cistern.bench.pools.Contender;
import dev.cistern.micrometer.CisternMetrics;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.Blackhole;

/** The cycle of {@link BorrowScenario}, with each pool reporting to Micrometer. */
public class MicrometerScenario extends NoOpPool {
    @Param("false")
    public boolean hikariNames;

    private final MeterRegistry registry = new SimpleMeterRegistry();

    static void run(Harness harness) throws IOException, InterruptedException {
        compare(
                harness,
                false,
                "Borrow and return with Micrometer",
                "Cistern keeps a count, a sum and a peak; HikariCP has full timers.");
        compare(
                harness,
                true,
                "Borrow and return with Micrometer and `withHikariNames`",
                "Both pools have full timers.");
    }

    private static void compare(Harness harness, boolean hikariNames, String title, String method)
            throws IOException, InterruptedException {
        var benchmark = new JmhBenchmark(
                MicrometerScenario.class, Map.of("hikariNames", String.valueOf(hikariNames)), TimeUnit.MICROSECONDS);
        benchmark.compareWith(Contender.HIKARI, harness, title, "A `SimpleMeterRegistry`. " + method);
    }

    @Override
    public void open() throws Exception {
        super.open();
        if (dataSource instanceof CisternDataSource cistern) {
            var metrics = new CisternMetrics(cistern);
            (hikariNames ? metrics.withHikariNames() : metrics).bindTo(registry);
        } else {
            ((HikariDataSource) dataSource).setMetricRegistry(registry);
        }
    }

    @Override
    public void close() throws SQLException {
        boolean counted = registry.getMeters().stream()
                .filter(meter -> meter.getId().getName().endsWith(".usage"))
                .anyMatch(meter ->
                        meter instanceof Timer timer ? timer.count() > 0 : ((FunctionTimer) meter).count() > 0);
        if (!counted) {
            throw new IllegalStateException("The registry saw no loan");
        }
        super.close();
    }

    @Benchmark
    public void borrow(Blackhole blackhole) throws SQLException {
        BorrowScenario.cycle(dataSource, blackhole);
    }
}
