package dev.cistern.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.net.FaultProxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

abstract class DatabaseServerContract {
    abstract DatabaseServer shared();

    abstract DatabaseServer launch();

    /** Statements that write 2 to {@code t} and prepare the transaction, and last the one that commits it. */
    abstract List<String> twoPhaseCommit();

    private static void execute(Connection connection, List<String> statements) throws SQLException {
        try (connection;
                Statement statement = connection.createStatement()) {
            for (String sql : statements) statement.execute(sql);
        }
    }

    private static int number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getInt(1);
        }
    }

    @Test
    void enforcesPasswordsAndPrivileges() throws SQLException {
        DatabaseServer server = shared();
        Login login = server.createUser();
        String changed = "it's \\ new";
        server.changePassword(login.user(), changed);
        for (Login wrong : List.of(login, new Login(server.adminLogin().user(), "wrong"))) {
            assertThatThrownBy(() -> DriverManager.getConnection(server.url(), wrong.user(), wrong.password()))
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).startsWith("28"));
        }
        String url = server.url(server.port(), server.createDatabase());
        execute(DriverManager.getConnection(url, login.user(), changed), List.of("create table t (n int)"));
        assertThatThrownBy(() -> execute(server.connect(), List.of("create user other")))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).startsWith("42"));
    }

    @Test
    void countsAndKillsOneUsersSessions() throws SQLException {
        DatabaseServer server = shared();
        Login login = server.createUser();
        try (Connection victim = DriverManager.getConnection(server.url(), login.user(), login.password());
                Connection bystander = server.connect()) {
            assertThat(server.sessionCount(login.user())).isEqualTo(1);
            assertThat(server.killSessions(login.user())).isEqualTo(1);
            assertThat(victim.isValid(5)).isFalse();
            assertThat(bystander.isValid(5)).isTrue();
        }
    }

    @Test
    void aQueryThroughTheProxyIsOneRoundTrip() throws SQLException {
        DatabaseServer server = shared();
        try (var proxy = new FaultProxy(server.port());
                Connection connection =
                        DriverManager.getConnection(server.url(proxy.port()), server.user(), server.password())) {
            proxy.resetCounters();
            assertThat(number(connection, "select 7")).isEqualTo(7);
            assertThat(proxy.roundTrips()).isEqualTo(1);
        }
    }

    @Test
    void keepsCommittedAndPreparedWorkThroughACrashAndARestart() throws SQLException {
        try (DatabaseServer server = launch()) {
            List<String> steps = twoPhaseCommit();
            execute(server.connect(), List.of("create table t (n int)", "insert into t values (1)"));
            execute(server.connect(), steps.subList(0, steps.size() - 1));
            server.kill();
            server.start();
            execute(server.connect(), steps.subList(steps.size() - 1, steps.size()));
            try (Connection old = server.connect()) {
                server.restart();
                assertThat(old.isValid(5)).isFalse();
            }
            try (Connection connection = server.connect()) {
                assertThat(number(connection, "select sum(n) from t")).isEqualTo(3);
            }
        }
    }
}
