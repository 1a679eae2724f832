package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.ConnectionHook;
import dev.cistern.LeaseMode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a handle does before its first statement in a global transaction: settings, metadata and the borrow hook. */
@ParameterizedClass
@EnumSource(LeaseMode.class)
class BeforeJoiningTest extends UnderManager {
    private interface Setter {
        void on(Connection connection) throws SQLException;
    }

    private interface Getter {
        Object on(Connection connection) throws SQLException;
    }

    enum Setting {
        SCHEMA(c -> c.setSchema("tenant"), Connection::getSchema, "tenant"),
        CATALOG(c -> c.setCatalog("tenant"), Connection::getCatalog, "tenant"),
        READ_ONLY(c -> c.setReadOnly(true), Connection::isReadOnly, true),
        AUTO_COMMIT(c -> c.setAutoCommit(false), Connection::getAutoCommit, false),
        ISOLATION(
                c -> c.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE),
                Connection::getTransactionIsolation,
                Connection.TRANSACTION_SERIALIZABLE),
        HOLDABILITY(
                c -> c.setHoldability(ResultSet.HOLD_CURSORS_OVER_COMMIT),
                Connection::getHoldability,
                ResultSet.HOLD_CURSORS_OVER_COMMIT),
        NETWORK_TIMEOUT(c -> c.setNetworkTimeout(Runnable::run, 77), Connection::getNetworkTimeout, 77),
        TYPE_MAP(
                c -> c.setTypeMap(Map.of("t", String.class)),
                c -> c.getTypeMap().get("t"),
                String.class),
        CLIENT_INFO(c -> c.setClientInfo("ApplicationName", "shop"), c -> c.getClientInfo("ApplicationName"), "shop");

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
        final Setter setter;

        @SuppressWarnings("ImmutableEnumChecker")
        final Getter getter;

        @SuppressWarnings("ImmutableEnumChecker")
        final Object value;

        Setting(Setter setter, Getter getter, Object value) {
            this.setter = setter;
            this.getter = getter;
            this.value = value;
        }
    }

    private final CisternDataSource pool = pool(database);

    BeforeJoiningTest(LeaseMode mode) {
        super(Manager.NARAYANA);
        pool.setLeaseMode(mode);
    }

    @ParameterizedTest
    @EnumSource
    void aSettingOnAHandleWithoutAConnectionTakesEffect(Setting setting) throws Exception {
        // The pool learns that the driver takes the value, but not yet which auto-commit mode it starts in.
        try (Connection first = pool.getConnection()) {
            setting.setter.on(first);
        }
        tm.begin();
        try (Connection second = pool.getConnection()) {
            tm.commit();
            setting.setter.on(second);
            // The open result keeps the connection.
            second.createStatement().executeQuery("select 1");
            assertThat(setting.getter.on(database.behind(second).connection())).isEqualTo(setting.value);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void metadataAndChecksUnderManualCommitDoNotKeepAHandleFromJoining(boolean begunFirst) throws Exception {
        pool.setAutoCommit(false);
        if (begunFirst) {
            tm.begin();
        }
        try (Connection connection = pool.getConnection()) {
            connection.getMetaData().supportsSavepoints();
            if (!begunFirst) {
                tm.begin();
            }
            assertThat(connection.isValid(1)).isTrue();
            write(connection, "joined");
            assertThat(written(database)).isEmpty();
            tm.commit();
            connection.getMetaData().supportsSavepoints();
            write(connection, "local");
            connection.getMetaData().supportsSavepoints();
        }
        assertThat(written(database)).containsExactly("joined");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBorrowHooksWorkSharesTheFateOfTheTransaction(boolean autoCommit) throws Exception {
        pool.setAutoCommit(autoCommit);
        pool.setMaxSize(1);
        writeOnBorrow();
        tm.begin();
        write(pool, "undone");
        tm.rollback();
        assertThat(pool.stats().inUse()).isZero();
        assertThat(written(database)).isEmpty();
        tm.begin();
        write(pool, "kept");
        tm.commit();
        assertThat(written(database)).containsExactly("visit", "kept");
    }

    @Test
    void aBorrowHooksOpenWorkFromBeforeTheTransactionIsNeitherCommittedNorLeaked() throws Exception {
        pool.setAutoCommit(false);
        writeOnBorrow();
        try (Connection connection = pool.getConnection()) {
            tm.begin();
            assertThatThrownBy(() -> write(connection, "row")).hasMessageContaining("local transaction open");
            tm.commit();
        }
        assertThat(pool.stats().inUse()).isZero();
        assertThat(written(database)).isEmpty();
    }

    private void writeOnBorrow() {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) throws SQLException {
                write(connection, "visit");
                return true;
            }
        });
    }
}
