package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.stub.Call;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StatementCacheTest extends PoolFixture {
    private StubConnection physical;

    @BeforeEach
    void start() throws SQLException {
        pool.setStatementCacheSize(2);
        physical = startSingle();
    }

    @Test
    void statementsSurviveLoansAndTheLeastRecentlyUsedGoes() throws Exception {
        for (String sql : List.of("select a", "select b", "select a", "select c", "select a", "select b")) {
            try (Connection connection = pool.getConnection()) {
                use(connection, sql);
            }
        }
        assertThat(prepared()).containsExactly("select a", "select b", "select c", "select b");
        assertThat(physical.openStatements()).isEqualTo(2);
    }

    @Test
    void theKeyCoversTheKindTheOptionsAndTheSchema() throws Exception {
        try (Connection connection = pool.getConnection()) {
            use(connection, "select a");
            connection.prepareCall("select a").close();
            connection.prepareStatement("select a", new String[] {"id"}).close();
            connection.prepareStatement("select a", new String[] {"id"}).close();
            assertThat(prepared()).hasSize(3);
            connection.setSchema("other");
            connection.prepareStatement("select a", new String[] {"id"}).close();
            assertThat(prepared()).hasSize(4);
        }
    }

    @Test
    void anOpenStatementIsNeverShared() throws Exception {
        try (Connection connection = pool.getConnection();
                PreparedStatement outer = connection.prepareStatement("select a");
                ResultSet rows = outer.executeQuery()) {
            use(connection, "select a");
            assertThat(rows.next()).isTrue();
        }
        assertThat(prepared()).hasSize(2);
        assertThat(physical.openStatements()).isEqualTo(1);
    }

    @Test
    void aReusedStatementIsAsGoodAsNewAndItsOldWrapperIsDead() throws Exception {
        try (Connection connection = pool.getConnection()) {
            PreparedStatement first = connection.prepareStatement("select a");
            first.setMaxRows(1);
            first.setQueryTimeout(5);
            first.setFetchSize(9);
            ResultSet forgotten = first.executeQuery();
            first.close();
            assertThat(physical.calls())
                    .contains("PreparedStatement.clearParameters", "PreparedStatement.clearBatch", "ResultSet.close");

            try (PreparedStatement second = connection.prepareStatement("select a")) {
                assertThat(List.of(second.getMaxRows(), second.getQueryTimeout(), second.getFetchSize()))
                        .containsOnly(0);
                physical.clearCalls();
                assertThatThrownBy(() -> first.setInt(1, 1)).hasMessage("The statement is closed");
                assertThatThrownBy(first::executeQuery).isInstanceOf(SQLException.class);
                assertThatThrownBy(forgotten::next).isInstanceOf(SQLException.class);
                first.close();
                assertThat(first.isClosed()).isTrue();
                assertThat(physical.calls()).isEmpty();
            }
        }
    }

    @Test
    void theLastBorrowersOutcomeCannotBeRead() throws Exception {
        for (int loan = 0; loan < 2; loan++) {
            try (Connection connection = pool.getConnection();
                    CallableStatement statement = connection.prepareCall("select a")) {
                if (loan == 1) {
                    assertThatThrownBy(statement::getResultSet).hasMessageContaining("not been executed");
                    assertThatThrownBy(statement::getGeneratedKeys).hasMessageContaining("not been executed");
                    assertThatThrownBy(() -> statement.getString(1)).hasMessageContaining("not been executed");
                }
                statement.execute();
            }
        }
        assertThat(prepared()).hasSize(1);
        assertThat(physical.calls()).as("the unfetched result is dropped").contains("CallableStatement.getMoreResults");
    }

    @Test
    void aStatementThatFailedOrCannotBeResetIsDropped() throws Exception {
        try (Connection connection = pool.getConnection()) {
            physical.fail(
                            "PreparedStatement.executeQuery",
                            () -> new SQLException("cached plan must not change result type", "0A000"))
                    .once();
            assertThatThrownBy(() -> use(connection, "select a")).isInstanceOf(SQLException.class);
            try (PreparedStatement statement = connection.prepareStatement("select a")) {
                statement.setCursorName("mine");
            }
        }
        assertThat(prepared()).hasSize(2);
        assertThat(physical.openStatements()).isZero();
    }

    @Test
    void sqlThatMayChangeWhatNamesMeanEmptiesIt() throws Exception {
        try (Connection connection = pool.getConnection()) {
            use(connection, "select a");
            connection.unwrap(StubConnection.class);
            use(connection, "select a");
        }
        assertThat(prepared()).hasSize(2);
        assertThat(physical.openStatements()).isZero();
    }

    @Test
    void aLoanThatUnwrapsEmptiesItWithoutPreparingAnything() throws Exception {
        loan(connection -> use(connection, "select a"));

        loan(connection -> connection.unwrap(StubConnection.class));

        assertThat(physical.openStatements()).isZero();
    }

    @Test
    void statementsSurviveAReturnThatRollsBack() throws Exception {
        for (int i = 0; i < 2; i++) {
            loan(connection -> {
                beginWork(connection);
                use(connection, "select a");
            });
        }

        assertThat(prepared()).containsExactly("select a");
    }

    private static void use(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            assertThat(statement.executeQuery().next()).isTrue();
        }
    }

    private List<String> prepared() {
        return physical.callDetails().stream()
                .filter(call -> call.name().startsWith("Connection.prepare"))
                .map(Call::sql)
                .toList();
    }
}
