package dev.cistern.it.routines;

import dev.cistern.CisternDataSource;
import dev.cistern.ClockedPools;
import dev.cistern.it.RealDriver;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.FakeClock;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.Login;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * A database of its own, a user who sees no other, and pools of one connection whose round trips are counted. Their time
 * stands still until a test moves it.
 */
final class Stage implements AutoCloseable {
    final RealDriver driver;
    final String database;
    final FaultProxy relay;
    private final FakeClock clock = new FakeClock();
    private final DatabaseServer server;
    private final Connection admin;
    private final List<CisternDataSource> pools = new ArrayList<>();

    Stage(RealDriver driver) throws SQLException {
        this.driver = driver;
        this.server = driver.server();
        this.database = server.createDatabase();
        Login login = server.adminLogin();
        this.admin = DriverManager.getConnection(server.url(server.port(), database), login.user(), login.password());
        this.relay = new FaultProxy(server.port());
        if (isPostgres()) {
            define(
                    "alter default privileges grant all on tables to public",
                    "alter default privileges grant all on sequences to public");
        }
        define("create table set_ups (a int)");
    }

    boolean isPostgres() {
        return driver == RealDriver.POSTGRESQL;
    }

    /** Runs statements behind the pools' backs. */
    void define(String... statements) throws SQLException {
        try (Statement statement = admin.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** On PostgreSQL any user reads the whole catalog, so the privileges are MySQL's. */
    Login user(String privileges) throws SQLException {
        if (isPostgres()) {
            return new Login(server.user(), server.password());
        }
        Login login = new Login("u" + UUID.randomUUID().toString().substring(0, 8), "secret");
        define(
                "create user %s identified by '%s'".formatted(login.user(), login.password()),
                "grant %s on %s.* to %s".formatted(privileges, database, login.user()));
        return login;
    }

    /** A pool that can read all that {@link #define} makes. MySQL shows a routine's body to few but its definer. */
    CisternDataSource pool() throws SQLException {
        Login login = user("all");
        if (!isPostgres()) {
            define((driver.hasMySqlServer() ? "grant show_routine on *.* to " : "grant select on mysql.proc to ")
                    + login.user());
        }
        return pool(login);
    }

    CisternDataSource pool(Login login) {
        CisternDataSource pool = ClockedPools.on(clock);
        pool.setUrl(
                driver.url(relay.port(), database) + (driver.hasMySqlServer() ? "?allowPublicKeyRetrieval=true" : ""));
        pool.setUsername(login.user());
        pool.setPassword(login.password());
        pool.setInitSql("insert into set_ups values (1)");
        pool.setMaxSize(1);
        pool.setValidationInterval(Duration.ofHours(1));
        // The server's own clock must not cut a reading short on a busy machine.
        pool.setValidationTimeout(Duration.ofSeconds(30));
        pool.setCloseTimeout(Duration.ZERO);
        pool.setKeepAlive(Duration.ZERO);
        pools.add(pool);
        return pool;
    }

    /** Runs statements in one loan, and gives the first value of the last one's result. */
    static String loan(CisternDataSource pool, String... statements) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return run(connection, statements);
        }
    }

    static String run(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                if (sql.startsWith("{")) {
                    connection.prepareCall(sql).execute();
                } else {
                    statement.execute(sql);
                }
            }
            ResultSet row = statement.getResultSet();
            return row != null && row.next() ? row.getString(1) : null;
        }
    }

    /** Returns once the keeper of the only pool has swept. Its first wake may have come before the jump. */
    void pass(Duration time) {
        for (Duration jump : List.of(time, Duration.ofSeconds(10))) {
            clock.awaitSleepers(1);
            long parks = clock.parks();
            clock.advance(jump);
            Await.until("the keeper sleeps again", () -> clock.parks() > parks);
        }
    }

    /** How often the only pool has reset or replaced its connection. */
    int resets() throws SQLException {
        return Integer.parseInt(run(admin, "select count(*) - 1 from set_ups"));
    }

    String tenantQuery() {
        return isPostgres() ? "select nullif(current_setting('app.tenant', true), '')" : "select @tenant";
    }

    /** The tenant that the next borrower finds. */
    String tenant(CisternDataSource pool) throws SQLException {
        return loan(pool, tenantQuery());
    }

    /** The round trips between the end of a loan's statements and the next loan: any reset, check and reading. */
    long costOfReturn(CisternDataSource pool, String... statements) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            run(connection, statements);
            relay.resetCounters();
        }
        pool.getConnection().close();
        return relay.roundTrips();
    }

    @Override
    public void close() throws SQLException {
        pools.forEach(CisternDataSource::close);
        relay.close();
        if (!isPostgres()) {
            // Other tests' pools see every database of this server.
            define("drop database " + database);
        }
        admin.close();
    }
}
