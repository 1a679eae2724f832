package dev.cistern.bench.scenario;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.pools.Contender;
import java.io.IOException;
import java.sql.SQLException;
import org.apache.tomcat.jdbc.pool.DataSource;
import org.apache.tomcat.jdbc.pool.interceptor.SlowQueryReport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** The cycle of {@link RequestBenchmark}, with statistics kept per SQL text. */
public class SqlStatsBenchmark extends NoOpPool {
    private static final int TEXTS = 1000;

    static void compare(Arena arena) throws IOException, InterruptedException {
        new Workload(SqlStatsBenchmark.class)
                .compareWith(
                        Contender.TOMCAT,
                        arena,
                        "Borrow, prepare, query, close, with SQL statistics",
                        "A pool of %d and one SQL text: `sqlStatisticsSize=%2$d` beside `SlowQueryReport(maxQueries=%2$d)`."
                                .formatted(Contender.USUAL_SIZE, TEXTS));
    }

    @Override
    public void open() throws Exception {
        super.open();
        if (dataSource instanceof CisternDataSource cistern) {
            cistern.setSqlStatisticsSize(TEXTS);
            return;
        }
        // The interceptor keeps statistics only for a pool that it has seen start.
        var started = (DataSource) dataSource;
        started.close();
        var tomcat = new DataSource(started.getPoolProperties());
        tomcat.setJdbcInterceptors("SlowQueryReport(maxQueries=" + TEXTS + ")");
        tomcat.createPool();
        dataSource = tomcat;
    }

    @Override
    public void close() throws SQLException {
        if (!hasCountedExecutions()) {
            throw new IllegalStateException("The pool kept no statistics");
        }
        if (dataSource instanceof DataSource tomcat) {
            tomcat.close();
        }
        super.close();
    }

    @Benchmark
    public void request(Blackhole blackhole) throws SQLException {
        RequestBenchmark.cycle(dataSource, blackhole);
    }

    private boolean hasCountedExecutions() {
        return dataSource instanceof CisternDataSource cistern
                ? !cistern.sqlStats().isEmpty()
                : SlowQueryReport.getPoolStats(((DataSource) dataSource).getPoolName()).values().stream()
                        .anyMatch(stats -> stats.getNrOfInvocations() != 0);
    }
}
