package dev.cistern.internal.jdbc;

import dev.cistern.HostStatus;
import dev.cistern.PinReason;
import dev.cistern.internal.config.Settings;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolStats;
import dev.cistern.pool.WaiterReport;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What stands behind a started data source: one pool, or one for each of several hosts. */
public interface RunningPool {
    /** Starts the threads, and waits for nothing. */
    void start();

    /** Waits for the outcome of one attempt to connect. */
    void awaitFirst() throws SQLException;

    Connection borrow(long timeout) throws SQLException;

    Connection borrow(@Nullable String username, @Nullable String password) throws SQLException;

    CompletableFuture<Connection> borrowAsync() throws SQLException;

    /** False if the connection is not on loan from here. */
    boolean evict(Connection connection) throws SQLException;

    /** The pools that lend connections. */
    List<JdbcPool> members();

    PoolStats stats();

    PoolHealth health();

    List<WaiterReport> waiters();

    Map<PinReason, Long> pins();

    default List<HostStatus> hostStatus() {
        return List.of();
    }

    /** Takes settings that differ only in live ones, and a change in the listeners. */
    void reconfigure(Settings changed);

    void pause();

    void resume();

    PoolStats drain(long timeout);

    void close();
}
