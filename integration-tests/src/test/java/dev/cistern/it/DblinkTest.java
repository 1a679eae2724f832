package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.SessionReset;
import dev.cistern.testkit.net.Loopback;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.Login;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code dblink} connection has its borrower's login on another server, and must end with the loan. */
class DblinkTest {
    private static final String NAMED = "select \"Far Away\".dblink_get_connections()";
    private static final String UNNAMED = "select \"Far Away\".dblink_exec('reset all')";

    private final DatabaseServer server = RealDriver.POSTGRESQL.server();
    private final String database = server.createDatabase();
    private final String target = "'host=%s port=%d dbname=%s user=%s password=%s'"
            .formatted(Loopback.HOST, server.port(), database, server.user(), server.password());

    DblinkTest() throws SQLException {}

    @ParameterizedTest
    @EnumSource
    void aResetClosesThem(LeaseMode mode) throws SQLException {
        install();
        try (CisternDataSource pool = pool()) {
            pool.setLeaseMode(mode);
            Loans.assertUndone(pool, connection -> Sql.execute(connection, connect("'a', ")), this::named);
            Loans.assertUndone(pool, connect(""), UNNAMED);
            Loans.assertUndone(pool, connection -> Sql.execute(connection, "select link()"), this::named);
            Loans.assertConnectionKept(pool);
        }
    }

    @Test
    void thoseOfInitSqlAreOpenedAgain() throws SQLException {
        install();
        try (CisternDataSource pool = pool()) {
            pool.setInitSql(connect("'ours', "));
            alone(pool, connect("'theirs', "));
            assertThat(alone(pool, NAMED)).isEqualTo("{ours}");
            Loans.assertConnectionKept(pool);
        }
    }

    @Test
    void aConnectionThatIsOlderThanTheExtensionIsReplaced() throws SQLException {
        try (CisternDataSource pool = pool()) {
            alone(pool, "select 1");
            install();
            alone(pool, "select link()");
            assertThat(alone(pool, NAMED)).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "revoke execute on all functions in schema \"Far Away\" from public",
                "revoke execute on function \"Far Away\".dblink_disconnect() from public",
                "revoke usage on language plpgsql from public",
                "drop extension plpgsql"
            })
    void anAccountThatCannotCloseThemKeepsItsConnection(String restriction) throws SQLException {
        install(restriction);
        try (CisternDataSource pool = pool()) {
            pool.setSessionReset(SessionReset.ALWAYS);
            alone(pool, "select 1");
            alone(pool, "select 1");
            Loans.assertConnectionKept(pool);
        }
    }

    @Test
    void oneThatHasOpenedOneAndCannotCloseItLosesItsConnection() throws SQLException {
        install("revoke usage on language plpgsql from public");
        try (CisternDataSource pool = pool()) {
            alone(pool, connect("'a', "));
            assertThat(alone(pool, NAMED)).isNull();
        }
    }

    @Test
    void aDefaultRoleWithFewerPrivilegesIsNoObstacle() throws SQLException {
        String role = Backend.newName();
        install(
                "create role %s role %s".formatted(role, server.user()),
                "alter role %s in database %s set role %s".formatted(server.user(), database, role),
                "revoke execute on function \"Far Away\".dblink_disconnect() from public",
                "grant execute on function \"Far Away\".dblink_disconnect() to " + server.user());
        try (CisternDataSource pool = pool()) {
            alone(pool, connect("'a', "));
            assertThat(alone(pool, NAMED)).isNull();
            assertThat(alone(pool, "select current_user")).isEqualTo(role);
            Loans.assertConnectionKept(pool);
        }
    }

    private String named(Connection connection) throws SQLException {
        return String.valueOf(Sql.text(connection, NAMED));
    }

    private String connect(String name) {
        return "select \"Far Away\".dblink_connect(" + name + target + ")";
    }

    private CisternDataSource pool() throws SQLException {
        return Backend.POSTGRESQL.poolOfOne(Backend.Way.URL, Backend.POSTGRESQL.url(database));
    }

    private void install(String... restrictions) throws SQLException {
        Login admin = server.adminLogin();
        try (Connection connection =
                DriverManager.getConnection(server.url(server.port(), database), admin.user(), admin.password())) {
            Sql.execute(
                    connection,
                    "create schema \"Far Away\"; grant usage on schema \"Far Away\" to public",
                    "create extension dblink schema \"Far Away\"",
                    "create function link() returns text language sql as $$" + connect("'b', ") + "$$");
            Sql.execute(connection, restrictions);
        }
    }
}
