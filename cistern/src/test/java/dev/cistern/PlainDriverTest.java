package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A driver that the pool does not know gets plain JDBC. */
class PlainDriverTest extends PoolFixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "Connection.getMetaData",
                "DatabaseMetaData.getURL",
                "DatabaseMetaData.getDatabaseProductName",
                "Connection.getNetworkTimeout",
                "Connection.setNetworkTimeout",
                "Connection.getSchema",
                "Connection.getTypeMap"
            })
    void aCallThatThePoolCanDoWithoutMayFailInAnyWay(String call) throws SQLException {
        db.fail(call, () -> new SQLException("Method not supported")).once();
        db.fail(call, IllegalStateException::new);
        startFull(2);

        loan(PoolFixture::select);

        assertThat(closedSoFar()).isEmpty();
    }

    @Test
    void noLoginOptionIsAddedAndClientInfoIsNotReadUnasked() throws SQLException {
        startFull(1);
        loan(PoolFixture::beginWork);

        StubConnection physical = db.connections().get(0);
        assertThat(physical.properties()).isEmpty();
        assertThat(physical.calls()).contains("Connection.rollback").doesNotContain("Connection.getClientInfo");
    }

    @Test
    void everyGetterAndSetterReachesTheDriverEveryTime() throws SQLException {
        StubConnection physical = startSingle();
        for (int round = 0; round < 2; round++) {
            assertThat(callsOfLoan(physical, connection -> {
                        connection.setReadOnly(connection.isReadOnly());
                        connection.setSchema(connection.getSchema());
                    }))
                    .containsSubsequence(
                            "Connection.isReadOnly",
                            "Connection.setReadOnly",
                            "Connection.getSchema",
                            "Connection.setSchema");
        }
    }

    @Test
    void clientInfoIsStillRestored() throws SQLException {
        Connection raw = startSingle().connection();
        raw.setClientInfo("region", "eu");

        loan(connection -> connection.setClientInfo("region", "us"));
        loan(PoolFixture::select);

        assertThat(raw.getClientInfo("region")).isEqualTo("eu");
        assertThat(closedSoFar()).isEmpty();
    }

    @Test
    void aSettingThatCannotBePutBackCostsTheConnectionAndFailsNoBorrower() throws SQLException {
        StubConnection physical = startSingle();

        loan(connection -> {
            connection.setSchema("other");
            physical.fail("Connection.setSchema", () -> new SQLException("no such schema", "42Y07"));
        });

        loan(connection -> assertThat(db.behind(connection)).isNotSameAs(physical));
    }

    @Test
    void aDriverWithoutTransactionsSaysSoInTheSetterAndKeepsItsConnection() throws SQLException {
        startSingle().fail("Connection.setAutoCommit", SQLFeatureNotSupportedException::new);

        loan(connection -> {
            assertThatThrownBy(() -> connection.setAutoCommit(false))
                    .isInstanceOf(SQLFeatureNotSupportedException.class);
            select(connection);
        });

        assertThat(closedSoFar()).isEmpty();
    }

    @Test
    void aRunOfTransactionsStillSendsNoChangeOfMode() throws SQLException {
        StubConnection physical = startSingle();
        Use transaction = connection -> {
            connection.setAutoCommit(false);
            connection.commit();
            connection.setAutoCommit(true);
        };
        loan(transaction);

        assertThat(callsOfLoan(physical, transaction)).containsExactly("Connection.clearWarnings", "Connection.commit");
    }
}
