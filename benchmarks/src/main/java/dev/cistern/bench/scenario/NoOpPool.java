package dev.cistern.bench.scenario;

import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The pool that a JMH benchmark's threads share, over the do-nothing driver. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls open.
public class NoOpPool {
    @Param
    public Contender contender;

    DataSource dataSource;
    private OpenPool pool;

    @Setup
    public void open() throws Exception {
        pool = contender.open(Database.noOp(), Contender.USUAL_SIZE);
        dataSource = pool.dataSource();
    }

    @TearDown
    public void close() throws SQLException {
        pool.close();
    }
}
