package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Transaction;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The traps of real drivers. A stub database is the second resource where two phases are wanted. */
@ParameterizedClass
@CsvSource({
    "NARAYANA, POSTGRES",
    "NARAYANA, OLD_POSTGRES",
    "NARAYANA, MARIADB",
    "ATOMIKOS, POSTGRES",
    "ATOMIKOS, MARIADB",
    "NARAYANA, MYSQL",
    "ATOMIKOS, MYSQL"
})
class RealDriverTest extends UnderManager {
    private final XaDriver driver;
    private final CisternDataSource pool;
    private final CisternDataSource stub = pool(other);

    RealDriverTest(Manager manager, XaDriver driver) throws Exception {
        super(manager);
        this.driver = driver;
        this.pool = pool(driver.source());
    }

    @BeforeEach
    void emptyTable() throws SQLException {
        driver.recreate("xa_rows");
    }

    @AfterEach
    void nothingIsInDoubt() {
        assertThat(driver.inDoubt()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneConnectionServesEveryKindOfTransactionInTurn(boolean autoCommit) throws Exception {
        pool.setMaxSize(1);
        pool.setAutoCommit(autoCommit);
        for (boolean twoPhase : List.of(false, true)) {
            begin(twoPhase);
            insert("kept " + twoPhase);
            tm.resume(tm.suspend());
            tm.commit();
            begin(twoPhase);
            insert("undone");
            tm.rollback();
            insert("local " + twoPhase);
        }
        assertThat(rows())
                .isEqualTo(
                        autoCommit
                                ? List.of("kept false", "kept true", "local false", "local true")
                                : List.of("kept false", "kept true"));
        assertThat(pool.stats().opened()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSwallowedErrorNeverGivesAFalseSuccess(boolean twoPhase) throws Exception {
        begin(twoPhase);
        insert("a");
        assertThatThrownBy(() -> insert("a")).isInstanceOf(SQLException.class);
        if (driver.isMySqlFamily()) {
            tm.commit();
            assertThat(rows()).containsExactly("a");
        } else {
            assertThatThrownBy(tm::commit).isInstanceOf(RollbackException.class);
            assertThat(rows()).isEmpty();
            assertThat(other.committed()).isEmpty();
        }
        assertThat(pool.stats().idle()).isEqualTo(1);
    }

    @Test
    void aReadOnlyBranchLeavesNoOrphan() throws Exception {
        begin(true);
        try (Connection connection = pool.getConnection()) {
            connection.setReadOnly(true);
            assertThat(column(connection, "select id from xa_rows")).isEmpty();
        }
        tm.commit();
        begin(false);
        insert("writable again");
        tm.commit();
        assertThat(rows()).hasSize(1);
    }

    @Test
    void aReadOnlyBranchCannotWrite() throws Exception {
        String refusal = driver == XaDriver.MYSQL ? "S1009" : "25006"; // MySQL's driver does not ask the server.
        begin(false);
        try (Connection connection = pool.getConnection()) {
            connection.setReadOnly(true);
            assertThatThrownBy(() -> run(connection, "insert into xa_rows values ('a')"))
                    .matches(e -> refusal.equals(((SQLException) e).getSQLState()));
        }
    }

    @Test
    void largeObjectsWorkInABranch() throws Exception {
        assumeTrue(!driver.isMySqlFamily(), "Only PostgreSQL's need manual commit");
        begin(false);
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select lo_from_bytea(0, 'abc')")) {
            row.next();
            Blob blob = row.getBlob(1);
            assertThat(blob.length()).isEqualTo(3);
        }
    }

    @Test
    void aDeferredConstraintIsARollback() throws Exception {
        assumeTrue(!driver.isMySqlFamily(), "MariaDB defers none");
        run(pool, "alter table xa_rows add n int default 1 unique deferrable initially deferred");
        for (boolean twoPhase : List.of(false, true)) {
            begin(twoPhase);
            run(pool, "insert into xa_rows values ('a'), ('b')");
            assertThatThrownBy(tm::commit).isInstanceOf(RollbackException.class);
        }
        assertThat(other.committed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void handlesInOneBranchKeepTheirOwnSchemas(boolean autoCommit) throws Exception {
        pool.setAutoCommit(autoCommit);
        pool.setMaxSize(1);
        boolean maria = driver.isMySqlFamily();
        String question = maria ? "select database()" : "select current_schema()";
        List<String> usual = List.of(maria ? driver.server().database() : "public");
        List<String> chosen = List.of("information_schema");
        begin(false);
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            if (maria) {
                first.setCatalog(chosen.get(0));
            } else {
                first.setSchema(chosen.get(0));
            }
            for (int turn = 0; turn < 2; turn++) {
                assertThat(column(first, question)).isEqualTo(chosen);
                assertThat(column(second, question)).isEqualTo(usual);
            }
            run(second, "insert into xa_rows values ('a')");
            tm.rollback();
            assertThat(column(second, question)).isEqualTo(usual);
        }
        assertThat(rows()).isEmpty();
    }

    @Test
    void sessionStateStaysWithItsHandleAndReachesNobodyElse() throws Exception {
        assumeTrue(driver != XaDriver.MYSQL, "MySQL allows no temporary table in a branch");
        pool.setMaxSize(1);
        try (Connection connection = pool.getConnection()) {
            begin(false);
            run(connection, "create temporary table scratch (n int)");
            tm.commit();
            run(connection, "insert into scratch values (1)");
            begin(false);
            run(connection, "insert into scratch values (2)");
            tm.rollback();
            assertThat(column(connection, "select n from scratch")).containsExactly("1");
        }
        assertThatThrownBy(() -> run(pool, "select n from scratch")).hasMessageContaining("scratch");
    }

    @Test
    void aRollbackFromAnotherThreadStopsARunningStatement() throws Exception {
        begin(false);
        insert("early");
        Transaction transaction = tm.suspend();
        boolean maria = driver.isMySqlFamily();
        Future<Boolean> writer = elsewhere(() -> {
            tm.resume(transaction);
            run(pool, "insert into xa_rows select 'late' from (select " + (maria ? "sleep" : "pg_sleep") + "(100)) s");
        });
        String running = maria
                ? "select id from information_schema.processlist where info like 'insert%late%'"
                : "select pid from pg_stat_activity where state = 'active' and query like 'insert%late%'";
        Await.until("it runs", () -> !driver.query(running).isEmpty());
        transaction.rollback();
        Await.until(
                "it is stopped", () -> writer.isDone() && driver.query(running).isEmpty());
        // This waits for the branch's lock, and fails if its row was kept.
        insert("early");
        assertThat(rows()).containsExactly("early");
    }

    @Test
    void aOnePhaseCommitWhoseAnswerIsLostIsNotCalledARollback() throws Exception {
        assumeTrue(!driver.isMySqlFamily(), "Its first lost answer is that of XA END, before any commit");
        DatabaseServer server = driver.server();
        try (var proxy = new FaultProxy(server.port())) {
            CisternDataSource far = pool(driver.source(server.url(proxy.port()), server.user(), server.password()));
            begin(false);
            run(far, "insert into xa_rows values ('a')");
            proxy.stallReplies();
            Future<Boolean> cutter = elsewhere(() -> {
                Await.until("the server has committed", () -> !rows().isEmpty());
                proxy.resetExisting();
            });
            assertThat(catchThrowable(tm::commit)).isNotNull().isNotInstanceOf(RollbackException.class);
            cutter.get();
        }
    }

    private void begin(boolean twoPhase) throws Exception {
        tm.begin();
        if (twoPhase) {
            write(stub, "other side");
        }
    }

    private void insert(String id) throws SQLException {
        run(pool, "insert into xa_rows values ('" + id + "')");
    }

    private List<String> rows() {
        return driver.query("select id from xa_rows order by id");
    }
}
