package dev.cistern.it.routines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** When the pool reads the catalog, and what it does until it has. */
@ParameterizedClass
@EnumSource(RealDriver.class)
class LearningTest {
    private static final String INSERT = "insert into items (a) values (1)";

    private final RealDriver driver;
    private Stage stage;
    private CisternDataSource pool;

    LearningTest(RealDriver driver) {
        this.driver = driver;
    }

    @BeforeEach
    void open() throws SQLException {
        stage = new Stage(driver);
        stage.define("create table items (id serial, a int)");
        pool = stage.pool();
    }

    @AfterEach
    void close() throws SQLException {
        stage.close();
    }

    @Test
    void aRoutineMadeElsewhereIsDoubtedUntilItHasBeenRead() throws SQLException {
        Stage.loan(pool, INSERT);
        stage.define(function("harmless", ""));
        assertThat(stage.costOfReturn(pool, "select harmless()")).isPositive();
        assertThat(stage.costOfReturn(pool, "select harmless()")).isZero();

        stage.define(function("enter", enter()));
        for (int i = 0; i < 2; i++) {
            Stage.loan(pool, "select enter()");
            assertThat(stage.tenant(pool)).isNull();
        }
    }

    @Test
    void aNameThatIsNoRoutineIsDoubtedOnce() throws SQLException {
        String sql = "with a (x) as (select 1), b (y) as (select 2) select * from a, b";
        assertThat(stage.costOfReturn(pool, sql)).isPositive();
        assertThat(stage.costOfReturn(pool, sql)).isZero();
    }

    @Test
    void aTriggerMadeThroughThePoolCountsAtOnce() throws SQLException {
        Stage.loan(pool, "create table own (a int)");
        String insert = "insert into own values (1)";
        Stage.loan(pool, insert);
        try (Connection connection = pool.getConnection()) {
            Stage.run(connection, trigger("own", "entering", enter()));
            Stage.run(connection, insert);
        }
        assertThat(stage.tenant(pool)).isNull();
        Stage.loan(pool, insert);
        assertThat(stage.tenant(pool)).isNull();
        assertThat(stage.costOfReturn(pool, INSERT)).isZero();
    }

    @Test
    void aTriggerMadeElsewhereIsFoundByTheFirstLoanAfterAMinute() throws SQLException {
        Stage.loan(pool, INSERT);
        stage.define(trigger("items", "entering", enter()));
        stage.relay.resetCounters();
        stage.pass(Duration.ofMinutes(2));
        assertThat(stage.relay.roundTrips()).as("an unused pool's round trips").isZero();
        for (int i = 0; i < 2; i++) {
            Stage.loan(pool, INSERT);
            assertThat(stage.tenant(pool)).isNull();
        }
    }

    @Test
    void aReadingThatFindsNothingCostsNoReset() throws SQLException {
        String session = Stage.loan(pool, driver.sessionIdQuery());
        stage.pass(Duration.ofMinutes(2));
        assertThat(stage.costOfReturn(pool, INSERT)).isPositive();
        assertThat(stage.costOfReturn(pool, INSERT)).isZero();
        assertThat(Stage.loan(pool, driver.sessionIdQuery())).isEqualTo(session);
        assertThat(stage.resets()).isZero();
    }

    @Test
    void aMigrationCausesNoResetAndNoReadingForEachStatement() throws SQLException {
        int tables = 6;
        List<Long> costs = new ArrayList<>();
        for (int i = 0; i < tables; i++) {
            String table = "t" + i;
            assertThat(stage.costOfReturn(
                            pool,
                            "create table " + table + " (a int, b varchar(5), primary key (a), check (a > 0))",
                            "create index i" + i + " on " + table + " (b)"))
                    .isZero();
        }
        for (int i = 0; i < tables; i++) {
            String body = stage.isPostgres() ? "new.b := 'x';" : "set new.b = 'x';";
            costs.add(stage.costOfReturn(pool, trigger("t" + i, "stamp" + i, body)));
        }
        assertThat(costs.subList(1, tables))
                .as("only the first is followed by a reading")
                .allMatch(cost -> cost < costs.get(0));
        assertThat(stage.resets()).isZero();
    }

    @Test
    void aLockThatARoutineTakesIsKeptForItsThread() throws SQLException {
        String name = "'" + stage.database + "'";
        stage.define(
                function("take", stage.isPostgres() ? "perform pg_advisory_lock(1);" : "do get_lock(" + name + ", 0);"),
                function(
                        "give",
                        stage.isPostgres() ? "perform pg_advisory_unlock(1);" : "do release_lock(" + name + ");"));
        String held = stage.isPostgres()
                ? "select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()"
                : "select count(is_used_lock(" + name + "))";
        Stage.loan(pool, "select take()");
        assertThat(Stage.loan(pool, held)).isEqualTo("1");
        Stage.loan(pool, "select give()");
        assertThat(pool.stats().inUse()).isZero();
    }

    @Test
    void aKeyThatAProcedureDrawsIsTheLoansOwn() throws SQLException {
        stage.define(stage.isPostgres() ? function("add_item", INSERT + ";") : "create procedure add_item() " + INSERT);
        assertThat(
                        stage.isPostgres()
                                ? Stage.loan(pool, "select add_item()", "select lastval()")
                                : Stage.loan(pool, "call add_item()", "select last_insert_id()"))
                .isEqualTo("1");
    }

    private String enter() {
        return stage.isPostgres() ? "set app.tenant = 'a';" : "set @tenant = 'a';";
    }

    private String function(String name, String body) {
        return (stage.isPostgres()
                        ? "create function %s() returns int language plpgsql as $$begin %s return 1; end$$"
                        : "create function %s() returns int deterministic begin %s return 1; end")
                .formatted(name, body);
    }

    private String[] trigger(String table, String name, String body) {
        String trigger = "create trigger %s before insert on %s for each row ".formatted(name, table);
        return stage.isPostgres()
                ? new String[] {
                    "create function %s() returns trigger language plpgsql as $$begin %s return new; end$$"
                            .formatted(name, body),
                    trigger + "execute function " + name + "()"
                }
                : new String[] {trigger + "begin " + body + " end"};
    }
}
