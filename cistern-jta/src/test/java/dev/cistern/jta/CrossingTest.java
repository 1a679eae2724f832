package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A handle that has a connection of its own, and meets a transaction that runs on another. */
@ParameterizedClass
@EnumSource(Manager.class)
class CrossingTest extends UnderManager {
    private final CisternDataSource pool = pool(database);

    CrossingTest(Manager manager) {
        super(manager);
    }

    @Test
    void aSchemaSetInTheBranchHoldsAfterIt() throws Exception {
        try (Connection connection = pool.getConnection()) {
            write(connection, "before");
            tm.begin();
            write(pool, "by another handle");
            write(connection, "inside");
            connection.setSchema("tenant");
            tm.commit();
            write(connection, "after");
            assertThat(database.behind(connection).connection().getSchema()).isEqualTo("tenant");
        }
    }

    @Test
    void sessionStateMadeInTheBranchCostsNoConnection() throws Exception {
        try (Connection connection = pool.getConnection()) {
            write(connection, "before");
            tm.begin();
            write(pool, "by another handle");
            run(connection, "set role reporting");
            tm.commit();
            write(connection, "after");
            assertThat(database.behind(connection).executedSql()).contains("set role reporting", "insert after");
        }
        assertThat(pool.stats().inUse()).isZero();
    }

    @Test
    void anAbortFromOutsideReachesTheBranch() throws Exception {
        sharesAConnection = true;
        tm.begin();
        Connection connection = pool.getConnection();
        write(connection, "doomed");
        StubConnection branch = database.connections().get(0);
        elsewhere(() -> connection.abort(Runnable::run)).get();
        Await.until("its connection is closed", branch::isClosed);
        assertThatThrownBy(tm::commit).isInstanceOf(Exception.class);
        assertThat(written(database)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"END", "/* c */ abort", "prepare transaction 'x'"})
    void sqlCannotFinishTheBranch(String sql) throws Exception {
        tm.begin();
        write(pool, "a");
        assertThatThrownBy(() -> run(pool, sql)).isInstanceOf(SQLException.class);
        assertThat(database.connections().get(0).executedSql()).doesNotContain(sql);
    }

    @Test
    void workDoneOnTheDriversOwnConnectionDoesNotJoin() throws Exception {
        try (Connection connection = pool.getConnection()) {
            Connection raw = connection.unwrap(StubConnection.class).connection();
            raw.setAutoCommit(false);
            write(raw, "unseen");
            tm.begin();
            assertThatThrownBy(() -> write(connection, "inside")).isInstanceOf(SQLException.class);
            tm.rollback();
        }
        assertThat(xaCalls(database)).isEmpty();
        assertThat(written(database)).isEmpty();
    }
}
