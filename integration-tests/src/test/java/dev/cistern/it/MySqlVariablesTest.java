package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.LogCapture;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of MariaDB's and MySQL's variables when a loan ends. */
@ParameterizedClass
@EnumSource(names = {"MARIADB", "MYSQL"})
class MySqlVariablesTest {
    @Parameter
    Backend backend;

    /** The three are global only, read-only in a session, and the source of a read-only position. */
    @ParameterizedTest
    @CsvSource(quoteCharacter = '"', textBlock = """
            max_connect_errors, 4321,     SHOW SESSION VARIABLES
            max_allowed_packet, 33555456, SHOW GLOBAL VARIABLES
            gtid_slave_pos,     '7-7-7',  SHOW SESSION VARIABLES
            """)
    void aGlobalThatChangesDuringTheSetUpCostsNoConnection(String name, String value, String before) throws Exception {
        boolean isPosition = name.startsWith("gtid");
        assumeTrue(!isPosition || backend == Backend.MARIADB);
        String url = backend.url() + (backend.url().contains("?") ? "&" : "?") + "useResetConnection=true";
        try (Connection admin = backend.driver().server().admin();
                CisternDataSource pool = backend.poolOfOne(Backend.Way.DATA_SOURCE, url)) {
            String original = Sql.text(admin, "select @@global." + name);
            String set = "set global " + name + " = ";
            pool.setDataSource(
                    interrupted(DataSource.class, backend.source(Backend.Way.DATA_SOURCE, url), before, () -> {
                        Sql.execute(admin, set + value);
                        return true;
                    }));
            try {
                Loans.assertUndone(pool, "set sql_mode = 'ANSI'", "select @@sql_mode");
                assertThat(Sql.text(admin, "select @@global." + name)).isNotEqualTo(original);
                Loans.assertConnectionKept(pool);
            } finally {
                Sql.execute(admin, set + (isPosition ? "'" + original + "'" : original));
            }
        }
    }

    @Test
    void aSettingThatAFailedProcedureMeantToPutBackIsUndone() throws SQLException {
        String procedure = Backend.newName();
        try (Connection connection = backend.connect()) {
            Sql.execute(connection, "create procedure " + procedure + """
                    () begin
                      declare old int default @@foreign_key_checks;
                      set foreign_key_checks = 0;
                      delete from no_such_table;
                      set foreign_key_checks = old;
                    end""");
        }
        try (CisternDataSource pool = backend.poolOfOne()) {
            Loans.assertUndone(
                    pool,
                    connection -> assertThatThrownBy(() -> Sql.execute(connection, "call " + procedure + "()"))
                            .hasMessageContaining("no_such_table"),
                    Loans.outcomeOf("select @@foreign_key_checks"));
        }
    }

    @Test
    void aLoanThatOnlyFillsAVariableIsWarnedOfOnce() throws SQLException {
        String procedure = Backend.newName();
        try (Connection connection = backend.connect()) {
            Sql.execute(connection, "create procedure " + procedure + "(inout n int) set n = 7");
        }
        try (LogCapture log = new LogCapture();
                CisternDataSource pool = backend.poolOfOne()) {
            Loans.run(pool, "call " + procedure + "(@used)", "select @used");
            Loans.run(pool, "set @given = 1", "call " + procedure + "(@given)");
            for (int round = 0; round < 2; round++) {
                alone(pool, "call " + procedure + "(@lost)");
                alone(pool, "select 7 into @dropped");
                assertThat(alone(pool, "select coalesce(@lost, @dropped)")).isNull();
            }
            log.await("into @dropped");
            assertThat(log.messages("all that its loan ran"))
                    .satisfiesExactly(
                            first -> assertThat(first).contains("(@lost)"),
                            second -> assertThat(second).contains("into @dropped"));
        }
    }

    /** Wraps a source, its connections and their statements, so that an action precedes one query. */
    private static <T> T interrupted(Class<T> type, Object target, String query, Callable<?> action) {
        return type.cast(Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, given) -> {
                    if (given != null && query.equals(given[0])) {
                        action.call();
                    }
                    try {
                        Object result = method.invoke(target, given);
                        Class<?> kind = method.getReturnType();
                        return kind == Connection.class || kind == Statement.class
                                ? interrupted(kind, result, query, action)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
