package dev.cistern.it.routines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.ResetStats;
import dev.cistern.it.RealDriver;
import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.server.Login;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@ParameterizedClass
@EnumSource(names = {"MARIADB", "MYSQL"})
class MySqlRoutinesTest {
    private static final String[] SCHEMA = {
        "create procedure enter() set @tenant = 'a'",
        "create function entered() returns int deterministic begin call enter(); return 1; end",
        "create procedure fill() select 'a' into @tenant",
        "create procedure quoting() begin do 'it''s'; set @tenant = concat('a'); do 'that\\'s'; end",
        "create procedure travel() set time_zone = '+05:00'",
        "create table watched (a int)",
        "create trigger watching after insert on watched for each row set @tenant = 'a'",
        "create table relayed (a int)",
        "create trigger relaying after insert on relayed for each row insert into watched values (1)",
        "create view calling as select entered() as a",
        "create view writable as select a from watched",
        "create table audit (who text)",
        "create table orders (id int, at datetime)",
        "create trigger stamping before update on orders for each row set new.at = now()",
        "create trigger auditing after insert on orders for each row insert into audit set who = @app_user",
        "create view recent as select id from orders",
        "create table plain (a int)",
        """
        create function total(start int) returns int deterministic begin
          declare n int default 0;
          declare continue handler for not found set n = 0;
          set start = start + 1, n = start;
          select count(*) + n into n from orders where 'it''s' <> '';
          return n;
        end"""
    };

    private static final List<String> ENTERING = List.of(
            "call enter",
            "call fill()",
            "call quoting()",
            "select ENTERED()",
            "insert into watched values (1)",
            "replace `relayed` values (1)",
            "select * from calling",
            "insert into writable values (1)");

    private final RealDriver driver;
    private Stage stage;

    MySqlRoutinesTest(RealDriver driver) {
        this.driver = driver;
    }

    @BeforeEach
    void define() throws SQLException {
        stage = new Stage(driver);
        stage.define(SCHEMA);
    }

    @AfterEach
    void close() throws SQLException {
        stage.close();
    }

    @Test
    void whatCodeSetsStaysWithTheLoan() throws SQLException {
        CisternDataSource pool = stage.pool();
        assertNothingLeaks(pool, ENTERING);
        assertThat(Stage.loan(pool, "call travel()", "select @@time_zone")).isEqualTo("+05:00");
        assertThat(Stage.loan(pool, "select @@time_zone")).isNotEqualTo("+05:00");
    }

    @Test
    void harmlessCodeCostsNothingFromTheFirstLoanOn() throws SQLException {
        assertThat(stage.costOfReturn(
                        stage.pool(),
                        "insert into orders (id) values (total(1))",
                        "update orders set id = 2",
                        "select ifnull(max(id), 0), date_format(now(), '%Y') from recent",
                        "update watched set a = 2",
                        "delete from writable"))
                .isZero();
    }

    @Test
    void whatTheAccountMayNotReadCountsAsAChange() throws SQLException {
        CisternDataSource pool = stage.pool(stage.user("select, insert, update, delete, execute"));
        assertNothingLeaks(pool, ENTERING);
        assertThat(stage.costOfReturn(pool, "insert into plain values (abs(1))", "select * from orders, watched"))
                .isZero();
    }

    @Test
    void aTriggerMayCallWhatTheAccountCannotSee() throws SQLException {
        stage.define("create trigger calling before insert on plain for each row set new.a = entered()");
        assertNothingLeaks(stage.pool(stage.user("select, insert, trigger")), List.of("insert into plain values (1)"));
    }

    @Test
    void eachUserOfAPoolHasItsOwnViewOfTheCatalog() throws SQLException {
        CisternDataSource pool = stage.pool(stage.user("select, insert"));
        Login other = stage.user("all");
        Stage.loan(pool, "select 1");
        try (Connection connection = pool.getConnection(other.user(), other.password())) {
            assertThat(Stage.run(connection, "select entered()", "select @tenant"))
                    .isEqualTo("a");
        }
        try (Connection connection = pool.getConnection(other.user(), other.password())) {
            assertThat(Stage.run(connection, "select @tenant")).isNull();
        }
    }

    @Test
    void whereAResetCostsALoginADoubtIsSettledByReading() throws SQLException {
        CisternDataSource pool = stage.pool();
        // The pool cannot bring back a user variable that the login has set.
        pool.setUrl(pool.getUrl() + (pool.getUrl().contains("?") ? "&" : "?") + "sessionVariables=@origin=1");
        String session = Stage.loan(pool, driver.sessionIdQuery());
        stage.define(
                "create function late_harmless() returns int deterministic return 1",
                "create function late_entering() returns int deterministic return entered()");

        Stage.loan(pool, "select late_harmless()");
        assertThat(Stage.loan(pool, driver.sessionIdQuery())).isEqualTo(session);

        stage.define("create function later_entering() returns int deterministic return late_entering()");
        Stage.loan(pool, "select later_entering()");
        assertThat(Stage.loan(pool, driver.sessionIdQuery())).isNotEqualTo(session);
        assertThat(pool.stats().closed(CloseCause.NOT_RESET)).isEqualTo(1);
        assertThat(pool.resetStats().causes()).containsExactly(new ResetStats.Cause("select later_entering()", 1, 1));
    }

    @Test
    void whereAResetCostsALoginAConnectionUsedBeforeAnyReadingIsReplaced() throws SQLException {
        CisternDataSource pool = stage.pool();
        String url = pool.getUrl() + (pool.getUrl().contains("?") ? "&" : "?") + "sessionVariables=@origin=1";
        pool.setUrl(null);
        pool.setDataSource(withoutCatalog(DataSource.class, new DriverManagerDataSource(url)));

        Stage.loan(pool, "insert into watched values (1)");

        assertThat(stage.tenant(pool)).isNull();
    }

    /** Fails each catalog query as a busy server does, which is no reason to give the catalog up. */
    private static <T> T withoutCatalog(Class<T> type, Object target) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("execute") && arguments[0].toString().contains("MAX_EXECUTION_TIME")) {
                throw new SQLException("Query execution was interrupted", "70100");
            }
            try {
                Object result = method.invoke(target, arguments);
                return method.getName().matches("getConnection|createStatement")
                        ? withoutCatalog(method.getReturnType(), result)
                        : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /** To name a user variable is itself a reason to reset, so the loan that is judged does not look. */
    private void assertNothingLeaks(CisternDataSource pool, List<String> texts) throws SQLException {
        for (String sql : texts) {
            assertThat(Stage.loan(pool, sql, stage.tenantQuery())).as(sql).isEqualTo("a");
            Stage.loan(pool, sql);
            assertThat(stage.tenant(pool)).as("after %s", sql).isNull();
        }
    }
}
