package dev.cistern.it.routines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.SessionReset;
import dev.cistern.internal.routines.Learner;
import dev.cistern.internal.sql.Outline;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.it.RealDriver;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Catalogs that are large, locked or closed to the pool. */
class DifficultCatalogTest {
    private Stage stage;
    private CisternDataSource pool;

    @BeforeEach
    void open() throws SQLException {
        stage = new Stage(RealDriver.POSTGRESQL);
        stage.define(
                "create table items (a int)",
                "create function f0() returns text language sql as $$select set_config('app.tenant', 'a', false)$$");
        pool = stage.pool();
    }

    @AfterEach
    void close() throws SQLException {
        stage.close();
    }

    @Test
    void aSlowFirstReadingDoesNotPutOffTheSecondButTheSecondPutsOffTheThird() throws SQLException {
        AtomicLong now = new AtomicLong();
        Learner learner = new Learner(Syntax.POSTGRESQL, now::get);
        Learner.Patience slowly = (held, size) -> now.addAndGet(TimeUnit.SECONDS.toNanos(10)) > 0;
        try (Connection connection = pool.getConnection()) {
            for (String unknown : List.of("first", "second")) {
                assertThat(learner.advance(connection, 0, 10_000, slowly))
                        .as(unknown)
                        .isTrue();
                learner.knowledge.judge(Outline.of("select unknown_" + unknown + "()", Syntax.POSTGRESQL));
            }
        }
        assertThat(learner.wantsConnection()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {600, 2100})
    void aLargeOneIsReadAfterTheStartAndFollowedAcrossItsPages(int routines) throws SQLException {
        stage.define("""
                do $$begin for i in 1..LAST loop
                  execute format('create function f%s() returns text language plpgsql as %L', i,
                    format('begin return %s; end', case when i <= 50 then 'f' || i - 1 || '()' else 'null' end));
                end loop; end$$""".replace("LAST", String.valueOf(routines)));
        Stage.loan(pool, "select f600()");
        assertThat(stage.resets()).as("before it is known").isEqualTo(1);
        assertThat(stage.costOfReturn(pool, "select f600(), f51() from items")).isZero();
        assertThat(Stage.loan(pool, "select f50()")).isEqualTo("a");
        assertThat(stage.tenant(pool)).isNull();
    }

    @Test
    void aLockedTableDoesNotHoldUpTheReading() throws SQLException {
        stage.define(
                "alter table items alter a set default 1, add check (a > 0)",
                "create view viewed as select a, f0() from items",
                "begin",
                "lock table items, viewed");
        assertThat(stage.costOfReturn(pool, "select upper(current_database())")).isZero();
        stage.define("commit");
        Stage.loan(pool, "insert into items values (1)", "select * from viewed");
        assertThat(stage.tenant(pool)).isNull();
    }

    @Test
    void oneThatIsRefusedIsNotAskedForAgain() throws SQLException {
        stage.define("revoke select on pg_catalog.pg_trigger from public");
        assertThat(stage.costOfReturn(pool, "select f0(), md5('a') from items")).isZero();
        stage.pass(Duration.ofMinutes(2));
        assertThat(stage.costOfReturn(pool, "select f0(), md5('a') from items")).isZero();
    }

    @Test
    void aFaultInTheDriverIsNoRefusal() throws SQLException {
        AtomicLong now = new AtomicLong();
        Learner learner = new Learner(Syntax.POSTGRESQL, now::get);
        try (Connection connection = pool.getConnection()) {
            Connection faulty = (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                        throw new IllegalStateException("a bug");
                    });
            assertThatThrownBy(() -> learner.advance(faulty, 0, 10_000, (held, size) -> true))
                    .hasMessage("a bug");

            now.addAndGet(TimeUnit.MINUTES.toNanos(2));

            assertThat(learner.needsAttention()).isTrue();
            learner.knowledge.judge(Outline.of("select f0()", Syntax.POSTGRESQL));
            assertThat(learner.advance(connection, 0, 10_000, (held, size) -> true))
                    .isTrue();
            assertThat(learner.knowledge.isBlind()).isFalse();
        }
    }

    @Test
    void nothingIsReadWhereNothingWouldBeReset() throws SQLException {
        pool.setSessionReset(SessionReset.NEVER);
        Stage.loan(pool, "select f0()");
        stage.pass(Duration.ofMinutes(2));
        assertThat(stage.costOfReturn(pool, "select f0()")).isZero();
        assertThat(stage.tenant(pool)).isEqualTo("a");
    }
}
