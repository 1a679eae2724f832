package dev.cistern.internal.server;

import dev.cistern.HostStatus;
import dev.cistern.internal.config.Settings;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolStats;
import dev.cistern.pool.WaiterReport;
import java.sql.SQLException;
import java.util.List;

/** What stands behind a started data source: one pool, or one for each of several hosts. */
public interface RunningPool {
    /** Starts the threads, and waits for nothing. */
    void start();

    /** Waits for the outcome of one attempt to connect. */
    void awaitFirst() throws SQLException;

    /** The pools that lend connections. */
    List<ServerPool> members();

    PoolStats stats();

    PoolHealth health();

    List<WaiterReport> waiters();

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
