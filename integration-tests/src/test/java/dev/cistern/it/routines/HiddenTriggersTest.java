package dev.cistern.it.routines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Triggers that the account may not read, whose changes only the server's session tracking shows. */
@ParameterizedClass
@EnumSource(names = {"MARIADB", "MYSQL"})
class HiddenTriggersTest {
    private static final String COSTLY_RESET = "sessionVariables=@origin=1";

    private final RealDriver driver;
    private Stage stage;

    HiddenTriggersTest(RealDriver driver) {
        this.driver = driver;
    }

    @BeforeEach
    void define() throws SQLException {
        stage = new Stage(driver);
        stage.define(
                "create table items (a int unique)",
                "insert into items values (-1)",
                "create trigger i before insert on items for each row if new.a < 0 then set @tenant = 'a'; end if",
                "create trigger u before update on items for each row if new.a < 0 then set @tenant = 'a'; end if");
    }

    @AfterEach
    void close() throws SQLException {
        stage.close();
    }

    @Test
    void onlyAWriteThatChangesTheSessionCostsALogin() throws SQLException {
        CisternDataSource pool = pool(COSTLY_RESET + "&useServerPrepStmts=true");
        String session = Stage.loan(pool, driver.sessionIdQuery());
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            try (Statement batch = connection.createStatement();
                    PreparedStatement insert = connection.prepareStatement("insert into items values (1)")) {
                batch.addBatch("insert into items values (2)");
                batch.executeBatch();
                insert.execute();
                if (driver.hasMySqlServer()) {
                    // MariaDB does not tell what a failed write has changed.
                    assertThatThrownBy(insert::execute).isInstanceOf(SQLException.class);
                }
            }
            connection.setAutoCommit(true);
        }
        assertThat(Stage.loan(pool, driver.sessionIdQuery())).isEqualTo(session);
        assertThat(pool.resetStats().resets()).isZero();

        Stage.loan(pool, "update items set a = -2 where a = 2", "select 1");
        assertThat(pool.resetStats().replacements()).isEqualTo(1);
        assertThat(stage.tenant(pool)).isNull();
    }

    @Test
    void aWriteThatFailsLeavesNothingAndKeepsItsDetails() throws SQLException {
        for (String options : List.of("", COSTLY_RESET)) {
            CisternDataSource pool = pool(options);
            try (Connection connection = pool.getConnection()) {
                assertThatThrownBy(() -> Stage.run(connection, "insert into items values (-1)"))
                        .hasMessageContaining("Duplicate");
                assertThat(Stage.run(connection, "show errors")).isEqualTo("Error");
            }
            assertThat(stage.tenant(pool)).as(options).isNull();
        }
    }

    @Test
    void theLastPartOfABatchOrATextCounts() throws SQLException {
        CisternDataSource pool = pool("allowMultiQueries=true");
        try (Connection connection = pool.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into items values (?)")) {
            for (int value : new int[] {2, -2}) {
                insert.setInt(1, value);
                insert.addBatch();
            }
            insert.executeBatch();
        }
        assertThat(stage.tenant(pool)).isNull();

        Stage.loan(pool, "insert into items values (4); insert into items values (-4)");
        assertThat(stage.tenant(pool)).isNull();
    }

    @Test
    void aVariableThatTheServerDoesNotReportIsNotReadByTheNextBorrower() throws SQLException {
        stage.define(
                "create table notes (a int)",
                "create trigger n before insert on notes for each row if new.a < 0 then select new.a into @seen; end if");
        CisternDataSource pool = poolWithoutSetUp();
        Stage.loan(pool, "insert into notes values (-1)");
        assertThat(Stage.loan(pool, "select @seen")).isNull();

        Stage.loan(pool, "insert into notes values (-2)");
        assertThat(Stage.loan(pool, "insert into notes values (3)", "select @seen"))
                .isNull();
        assertThat(Stage.loan(pool, "insert into notes values (-4)", "insert into notes values (4)", "select @seen"))
                .as("the loan's own")
                .isEqualTo("-4");
        assertThat(Stage.loan(pool, "set @seen = 5", "insert into notes values (5)", "select @seen"))
                .isEqualTo("5");
        assertThat(pool.resetStats().replacements()).isZero();
    }

    @Test
    void aProgramThatAssignsWhatItReadsPaysNothingForThat() throws SQLException {
        CisternDataSource pool = poolWithoutSetUp();
        String sets = "show session status like 'Com_set_option'";
        Stage.loan(pool, "insert into items values (1)", "set @n = 1", "select @n");
        try (Connection connection = pool.getConnection()) {
            long before = count(connection, sets);
            Stage.run(connection, "insert into items values (2)");
            Stage.run(connection, "select @n := 2");
            Stage.run(connection, "select @n");
            assertThat(count(connection, sets)).isEqualTo(before);
        }
    }

    @Test
    void eitherDriverTracksEitherServer() throws SQLException {
        CisternDataSource pool = pool(COSTLY_RESET);
        pool.setUrl(pool.getUrl().replaceFirst(":\\w+:", driver == RealDriver.MYSQL ? ":mariadb:" : ":mysql:"));
        Stage.loan(pool, "insert into items values (1)");
        assertThat(pool.resetStats().resets()).isZero();
        Stage.loan(pool, "insert into items values (-2)");
        assertThat(stage.tenant(pool)).isNull();
        assertThatThrownBy(() -> Stage.loan(pool, "insert into items values (-1)"))
                .hasMessageContaining("Duplicate");
        assertThat(stage.tenant(pool)).isNull();
    }

    @Test
    void withoutTrackingAWriteCostsNoLogin() throws SQLException {
        CisternDataSource pool = pool(COSTLY_RESET + "&trackSessionState=false");
        Stage.loan(pool, "insert into items values (1)", "update items set a = 2 where a = 1");
        assertThat(pool.resetStats().resets()).isZero();
    }

    @Test
    void aViewThatMayNotBeReadIsTrackedToo() throws SQLException {
        stage.define(
                "create function e() returns int deterministic begin set @tenant = 'a'; return 1; end",
                "create view v as select e() as a");
        CisternDataSource pool = stage.pool(stage.user("select, insert, execute"));
        pool.setUrl(pool.getUrl() + (pool.getUrl().contains("?") ? "&" : "?") + COSTLY_RESET);
        Stage.loan(pool, "select * from v");
        assertThat(pool.resetStats().replacements()).isOne();
        assertThat(stage.tenant(pool)).isNull();
    }

    private static long count(Connection connection, String status) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(status)) {
            row.next();
            return row.getLong(2);
        }
    }

    /** The stage's own init SQL may, for all that the pool knows, have set variables that must keep their values. */
    private CisternDataSource poolWithoutSetUp() throws SQLException {
        CisternDataSource pool = pool("");
        pool.setInitSql(null);
        return pool;
    }

    private CisternDataSource pool(String options) throws SQLException {
        CisternDataSource pool = stage.pool(stage.user("select, insert, update"));
        pool.setUrl(pool.getUrl() + (pool.getUrl().contains("?") ? "&" : "?") + options);
        return pool;
    }
}
