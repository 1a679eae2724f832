package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** H2 ties a prepared statement to the schema in which it was made. A handle makes its statements later. */
@ParameterizedClass
@EnumSource(LeaseMode.class)
class EarlierStatementTest extends UnderManager {
    private static final String QUERY = "select name from place";

    private final JdbcDataSource source = new JdbcDataSource();
    private final CisternDataSource pool;
    private Connection direct;

    EarlierStatementTest(LeaseMode mode) {
        super(Manager.NARAYANA);
        source.setURL("jdbc:h2:mem:" + UUID.randomUUID());
        pool = pool(source);
        pool.setLeaseMode(mode);
    }

    @BeforeEach
    void createSchemas() throws SQLException {
        direct = source.getConnection();
        run(direct, "create table place as select 'public' name");
        run(direct, "create schema one; create table one.place as select 'one' name");
        run(direct, "create schema two; create table two.place as select 'two' name");
    }

    @AfterEach
    void closeDirect() throws SQLException {
        direct.close();
    }

    @Test
    void theDriverKeepsTheSchema() throws Exception {
        PreparedStatement statement = direct.prepareStatement(QUERY);
        direct.setSchema("ONE");
        assertThat(answer(statement)).isEqualTo("public");
    }

    @Test
    void aStatementKeepsItsSchemaInAndOutOfTransactions() throws Exception {
        try (Connection connection = pool.getConnection()) {
            PreparedStatement first = connection.prepareStatement(QUERY);
            connection.setSchema("ONE");
            PreparedStatement second = connection.prepareStatement(QUERY);
            connection.setSchema("TWO");
            for (int round = 0; round < 4; round++) {
                if (round % 2 == 1) {
                    tm.begin();
                }
                assertThat(answer(first)).isEqualTo("public");
                assertThat(answer(second)).isEqualTo("one");
                assertThat(column(connection, QUERY)).containsExactly("two");
                if (round % 2 == 1) {
                    tm.commit();
                }
            }
        }
    }

    /** On the stub, since H2 reads every statement anew after such SQL. */
    @Test
    void aStatementReachesTheDriverBeforeSqlThatFollowsIt() throws Exception {
        CisternDataSource stub = unattached(database.xaDataSource());
        stub.setLeaseMode(pool.getLeaseMode());
        Jta.attach(stub, tm);
        tm.begin();
        try (Connection connection = stub.getConnection()) {
            connection.prepareStatement("select 1");
            run(connection, "use one");
            connection.prepareStatement("select 2");
            run(connection, "use two");
            assertThat(database.connections().get(0).calls())
                    .containsSubsequence(
                            "Connection.prepareStatement",
                            "Statement.execute",
                            "Connection.prepareStatement",
                            "Statement.execute");
        }
    }

    private static String answer(PreparedStatement statement) throws SQLException {
        try (ResultSet row = statement.executeQuery()) {
            row.next();
            return row.getString(1);
        }
    }
}
