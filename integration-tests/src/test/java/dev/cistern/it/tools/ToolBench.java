package dev.cistern.it.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A pool on an empty database. Closing it checks that each of its connections is as it was before a tool used it. */
final class ToolBench implements AutoCloseable {
    /** Flyway holds up to three connections at once. */
    private static final int SIZE = 3;

    private static final String POSTGRES_STATE = """
            select concat_ws(E'\\n', pg_backend_pid(), current_user,
                (select string_agg(name || '=' || setting, E'\\n' order by name) from pg_settings
                    where setting is distinct from boot_val),
                (select 'locks ' || count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()),
                (select 'channels ' || count(*) from pg_listening_channels()),
                (select 'temporary ' || count(*) from pg_class where relnamespace = pg_my_temp_schema()))""";

    private static final String MARIADB_STATE = """
            select concat_ws(' ', connection_id(), database(), 'locks', release_all_locks(), @staging, @@sql_mode,
                @@foreign_key_checks, @@sql_safe_updates, @@lock_wait_timeout, @@tx_isolation, @@tx_read_only)""";

    final CisternDataSource pool;
    private final RealDriver driver;
    private final List<String> before;

    ToolBench(RealDriver driver, LeaseMode mode) throws SQLException {
        this.driver = driver;
        pool = driver.pool();
        pool.setUrl(driver.url(driver.server().port(), driver.server().createDatabase()));
        pool.setMaxSize(SIZE);
        pool.setLeaseMode(mode);
        before = sessions();
    }

    long rows(String table) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return Sql.rows(connection, table);
        }
    }

    @Override
    public void close() throws SQLException {
        try (pool) {
            assertThat(pool.stats().inUse()).as("connections still on loan").isZero();
            // The states hold the sessions' numbers, so replacing a connection does not pass for resetting it.
            assertThat(sessions()).containsExactlyInAnyOrderElementsOf(before);
        }
    }

    private List<String> sessions() throws SQLException {
        List<Connection> held = new ArrayList<>();
        List<String> states = new ArrayList<>();
        while (held.size() < SIZE) {
            Connection connection = pool.getConnection();
            held.add(connection);
            String jdbc = connection.getAutoCommit() + " " + connection.isReadOnly() + " ";
            // A transaction keeps each handle on a connection of its own, in either lease mode.
            connection.setAutoCommit(false);
            states.add(jdbc + Sql.text(connection, driver == RealDriver.POSTGRESQL ? POSTGRES_STATE : MARIADB_STATE));
        }
        for (Connection connection : held) {
            connection.close();
        }
        return states;
    }
}
