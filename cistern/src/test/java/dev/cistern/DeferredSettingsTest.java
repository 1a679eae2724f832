package dev.cistern;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** When a handle's getters and setters reach the driver, and when they need not. */
class DeferredSettingsTest extends PoolFixture {
    private static final Use SERIALIZABLE = connection -> connection.setTransactionIsolation(TRANSACTION_SERIALIZABLE);

    /** A pool of one, on a database whose settings are known to be safe to remember. */
    private StubConnection startDeferring() throws SQLException {
        return startSinglePosingAs("MariaDB");
    }

    static Stream<Use> setters() {
        return Stream.of(
                SERIALIZABLE,
                connection -> connection.setReadOnly(true),
                connection -> connection.setCatalog("other"),
                connection -> connection.setSchema("other"),
                connection -> connection.setHoldability(ResultSet.CLOSE_CURSORS_AT_COMMIT),
                connection -> connection.setHoldability(ResultSet.HOLD_CURSORS_OVER_COMMIT),
                connection -> connection.setNetworkTimeout(Runnable::run, 77),
                connection -> connection.setTypeMap(Map.of("point", String.class)),
                connection -> connection.setClientInfo("ApplicationName", "report"));
    }

    @ParameterizedTest
    @MethodSource("setters")
    void aValueIsSentAtOnceOnlyUntilTheDriverHasAcceptedIt(Use setter) throws Exception {
        StubConnection physical = startDeferring();

        assertThat(callsOfLoan(physical, setter)).anyMatch(call -> call.startsWith("Connection.set"));
        assertThat(callsOfLoan(physical, setter)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("setters")
    void aClosedHandleRefusesEvenAValueThatCouldWait(Use setter) throws Exception {
        startDeferring();
        Connection closed = pool.getConnection();
        setter.accept(closed);
        closed.close();

        assertThatThrownBy(() -> setter.accept(closed)).isInstanceOf(SQLException.class);
    }

    @Test
    void metadataIsReadUnderSettingsMadeAfterItWasObtained() throws Exception {
        Connection raw = startDeferring().connection();
        loan(connection -> {
            DatabaseMetaData about = connection.getMetaData();
            connection.setAutoCommit(false);

            about.getCatalogs();

            assertThat(raw.getAutoCommit()).isFalse();
        });
    }

    @Test
    void aRefusedValueFailsInTheSetterEveryTimeAndChangesNothing() throws Exception {
        SQLException refusal = new SQLException("no such level", "22023");
        startDeferring().fail("Connection.setTransactionIsolation", () -> refusal);

        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> SERIALIZABLE.accept(connection)).isSameAs(refusal);
            assertThatThrownBy(() -> SERIALIZABLE.accept(connection)).isSameAs(refusal);

            assertThat(connection.getTransactionIsolation()).isEqualTo(TRANSACTION_READ_COMMITTED);
        }
    }

    @Test
    void acceptedValuesAreNotRememberedWithoutBound() throws Exception {
        StubConnection physical = startDeferring();
        loan(connection -> {
            for (int tenant = 0; tenant <= 256; tenant++) {
                connection.setSchema("tenant" + tenant);
            }
        });

        assertThat(callsOfLoan(physical, connection -> connection.setSchema("tenant256")))
                .isEmpty();
        assertThat(callsOfLoan(physical, connection -> connection.setSchema("tenant0")))
                .contains("Connection.setSchema");
    }

    @Test
    void readingAndRepeatingTheDefaultsCostsNothing() throws Exception {
        assertThat(callsOfLoan(startDeferring(), connection -> {
                    connection.setAutoCommit(connection.getAutoCommit());
                    connection.setReadOnly(connection.isReadOnly());
                    connection.setTransactionIsolation(connection.getTransactionIsolation());
                    assertThat(connection.getCatalog()).isEqualTo("stub");
                    assertThat(connection.getSchema()).isEqualTo("public");
                }))
                .isEmpty();
    }

    @Test
    void aGetterGivesWhatTheDriverMadeOfAValueAndAsksOnce() throws Exception {
        StubConnection physical = startDeferring();
        physical.answer("Connection.getTransactionIsolation", TRANSACTION_SERIALIZABLE);
        Use rounded = connection -> {
            connection.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
            assertThat(connection.getTransactionIsolation()).isEqualTo(TRANSACTION_SERIALIZABLE);
        };

        assertThat(callsOfLoan(physical, rounded)).contains("Connection.getTransactionIsolation");
        assertThat(callsOfLoan(physical, rounded)).isEmpty();
    }

    @Test
    void aChangedNameIsAlwaysReadFromTheDriver() throws Exception {
        StubConnection physical = startDeferring();
        try (Connection connection = pool.getConnection()) {
            connection.setSchema("dropped");
            assertThat(connection.getSchema()).isEqualTo("dropped");

            physical.answer("Connection.getSchema", null);

            assertThat(connection.getSchema()).isNull();
        }
    }

    @Test
    void insideATransactionOnlyTheServersSettingsAreReadFromTheDriver() throws Exception {
        assertThat(callsOfLoan(startDeferring(), connection -> {
                    beginWork(connection);
                    assertThat(connection.getTransactionIsolation()).isEqualTo(TRANSACTION_READ_COMMITTED);
                    assertThat(connection.getCatalog()).isEqualTo("stub");
                    assertThat(connection.isReadOnly()).isFalse();
                }))
                .contains("Connection.getTransactionIsolation", "Connection.getCatalog")
                .doesNotContain("Connection.isReadOnly");
    }

    static Stream<Use> timingThatShows() {
        return Stream.of(
                PoolFixture::beginWork,
                Connection::createStatement,
                Connection::createBlob,
                connection -> connection.setCatalog(null),
                connection -> execute(connection, "begin"),
                connection -> connection.unwrap(StubConnection.class));
    }

    @ParameterizedTest
    @MethodSource("timingThatShows")
    void whereItsTimingCouldShowASetterIsSentAtOnceForThatLoanOnly(Use before) throws Exception {
        StubConnection physical = startDeferring();
        loan(SERIALIZABLE);

        try (Connection connection = pool.getConnection()) {
            before.accept(connection);
            SERIALIZABLE.accept(connection);

            assertThat(physical.connection().getTransactionIsolation()).isEqualTo(TRANSACTION_SERIALIZABLE);
        }

        awaitWorkers();
        assertThat(callsOfLoan(physical, SERIALIZABLE)).isEmpty();
    }

    @Test
    void switchingAutoCommitOnEndsTheTransactionAndSoLeavesNothingToRollBack() throws Exception {
        assertThat(callsOfLoan(startDeferring(), connection -> {
                    beginWork(connection);
                    connection.setAutoCommit(true);
                    assertThat(connection.getAutoCommit()).isTrue();
                }))
                .endsWith("Statement.close", "Connection.setAutoCommit");
    }

    @Test
    void afterAnUnwrapGettersGiveWhatTheDriverHas() throws Exception {
        startDeferring();
        try (Connection connection = pool.getConnection()) {
            Connection raw = connection.unwrap(StubConnection.class).connection();
            assertThat(connection.getAutoCommit()).isTrue();

            raw.setAutoCommit(false);
            raw.setReadOnly(true);

            assertThat(connection.getAutoCommit()).isFalse();
            assertThat(connection.isReadOnly()).isTrue();
        }
    }

    @Test
    void anUnwrapSendsWhatIsPending() throws Exception {
        startDeferring();
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);

            assertThat(connection.unwrap(StubConnection.class).connection().getAutoCommit())
                    .isFalse();
        }
    }

    @Test
    void aSettingThatFailsWhenSentLateFailsThatCallAndCostsTheConnection() throws Exception {
        SQLException refusal = new SQLException("no", "55000");
        startDeferring().fail("Connection.setAutoCommit", () -> refusal).once();

        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> beginWork(connection)).isSameAs(refusal);
        }

        assertThat(closedSoFar()).containsExactly(entry(CloseCause.NOT_RESET, 1L));
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void aConnectionLostWhileItsDefaultsAreReadIsNeverLent() {
        db.fail("Connection.getHoldability", () -> new SQLException("link lost", "08006"));

        assertThatThrownBy(pool::start).hasMessageContaining("link lost");
    }

    @Test
    void aSettingWithNoGetterCostsTheConnectionOnlyOnceItIsChanged() throws Exception {
        db.fail("Connection.getHoldability", SQLFeatureNotSupportedException::new);
        startDeferring();

        loan(connection -> {
            assertThatThrownBy(connection::getHoldability).isInstanceOf(SQLFeatureNotSupportedException.class);
            SERIALIZABLE.accept(connection);
        });
        assertThat(closedSoFar()).isEmpty();

        loan(connection -> connection.setHoldability(ResultSet.CLOSE_CURSORS_AT_COMMIT));
        assertThat(closedSoFar()).containsExactly(entry(CloseCause.NOT_RESET, 1L));
    }

    @Test
    void thereIsNoWayBackToNoCatalogUnlessTheDriverIgnoredTheChange() throws Exception {
        var noCatalog = db.answer("Connection.getCatalog", null);
        startDeferring();

        loan(connection -> connection.setCatalog("ignored"));
        assertThat(closedSoFar()).isEmpty();

        noCatalog.remove();
        loan(connection -> connection.setCatalog("shop"));
        assertThat(closedSoFar()).containsExactly(entry(CloseCause.NOT_RESET, 1L));
    }

    @Test
    void nullsAreTheDriversToJudgeAndDoNotReachTheNextBorrower() throws Exception {
        Connection raw = startDeferring().connection();

        try (Connection connection = pool.getConnection()) {
            connection.setSchema(null);
            connection.setNetworkTimeout(null, 77);

            assertThat(raw.getSchema()).isNotEqualTo("public");
            assertThat(raw.getNetworkTimeout()).isEqualTo(77);
        }

        loan(PoolFixture::select);
        assertThat(raw.getSchema()).isEqualTo("public");
        assertThat(raw.getNetworkTimeout()).isZero();
    }

    @Test
    void clientInfoAddsUpWithinALoanAndGoesWithIt() throws Exception {
        Connection raw = startDeferring().connection();
        Properties replacement = new Properties();
        replacement.setProperty("c", "3");

        for (int round = 0; round < 2; round++) {
            try (Connection connection = pool.getConnection()) {
                connection.setClientInfo("a", "1");
                connection.setClientInfo("b", "2");
                assertThat(connection.getClientInfo("a")).isEqualTo("1");
                connection.setClientInfo("a", null);
                assertThat(connection.getClientInfo()).containsOnly(entry("b", "2"));
                connection.setClientInfo(replacement);
                connection.setClientInfo("d", "4");
                assertThat(connection.getClientInfo()).containsOnly(entry("c", "3"), entry("d", "4"));
            }
        }

        loan(PoolFixture::select);
        assertThat(raw.getClientInfo()).isEmpty();
    }

    @Test
    void clientInfoIsClearedFromADriverThatOnlyEverAdds() throws Exception {
        Properties driversOwn = new Properties();
        db.answer("Connection.getClientInfo", driversOwn);
        startDeferring();
        loan(connection -> connection.setClientInfo("tenant", "7"));
        driversOwn.setProperty("tenant", "7");

        loan(PoolFixture::select);

        assertThat(driversOwn).isEmpty();
    }

    @Test
    void refusedClientInfoKeepsItsError() throws Exception {
        startDeferring().fail("Connection.setClientInfo", () -> new SQLException("too long", "22001"));

        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> connection.setClientInfo("a", "1"))
                    .isInstanceOf(SQLClientInfoException.class)
                    .hasMessage("too long");
        }
    }

    @Test
    void changingAMapThatAGetterGaveChangesNothing() throws Exception {
        startDeferring();
        loan(connection -> {
            connection.getTypeMap().put("point", String.class);
            connection.getClientInfo().setProperty("tenant", "7");
        });

        try (Connection next = pool.getConnection()) {
            assertThat(next.getTypeMap()).isEmpty();
            assertThat(next.getClientInfo()).isEmpty();
        }
    }

    @Test
    void onH2EverySettingUnderManualCommitIsWorkAndIdleConnectionsHaveAutoCommitOn() throws Exception {
        StubConnection physical = startSinglePosingAs("H2");

        assertThat(callsOfLoan(physical, connection -> {
                    connection.setAutoCommit(false);
                    connection.setReadOnly(connection.isReadOnly());
                }))
                .containsSubsequence("Connection.isReadOnly", "Connection.setReadOnly", "Connection.rollback");
        assertThat(physical.connection().getAutoCommit()).isTrue();
    }

    @Test
    void onH2AStatementsQueryTimeoutIsRestoredForTheNextBorrower() throws Exception {
        StubConnection physical = startSinglePosingAs("H2");
        loan(connection -> connection.createStatement().setQueryTimeout(5));

        callsOfLoan(physical, PoolFixture::select);

        assertThat(physical.callDetails())
                .filteredOn(call -> call.name().equals("Statement.setQueryTimeout"))
                .singleElement()
                .matches(call -> call.arguments().contains(0));
    }

    @Test
    void onPostgresANameUnderManualCommitIsPartOfTheTransaction() throws Exception {
        StubConnection physical = startSinglePosingAs("PostgreSQL");
        loan(connection -> connection.setCatalog("other"));

        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            connection.setCatalog("other");
            assertThat(physical.connection().getCatalog()).isEqualTo("other");

            // What the server does on a rollback.
            physical.connection().setCatalog("stub");
            connection.rollback();

            assertThat(connection.getCatalog()).isEqualTo("stub");
        }
    }

    @Test
    void onPostgresReadingTheSchemaUnderManualCommitBeginsATransaction() throws Exception {
        assertThat(callsOfLoan(startSinglePosingAs("PostgreSQL"), connection -> {
                    connection.setAutoCommit(false);
                    assertThat(connection.getSchema()).isEqualTo("public");
                    connection.setAutoCommit(true);
                }))
                .endsWith("Connection.getSchema", "Connection.setAutoCommit");
    }

    @Test
    void onPostgresTheWholeSearchPathIsRestoredOutsideTheNextBorrowersTransaction() throws Exception {
        db.answer("ResultSet.next", true);
        db.answer("ResultSet.getString", "public, extensions");
        pool.setAutoCommit(false);
        StubConnection physical = startSinglePosingAs("PostgreSQL");
        loan(connection -> {
            connection.setAutoCommit(true);
            connection.setSchema("public");
            connection.setAutoCommit(false);
            select(connection);
        });

        assertThat(callsOfLoan(physical, PoolFixture::select))
                .containsSubsequence(
                        "Connection.setAutoCommit", "PreparedStatement.execute", "Connection.setAutoCommit");
        assertThat(physical.callDetails()).anyMatch(call -> call.arguments().contains("public, extensions"));
    }
}
