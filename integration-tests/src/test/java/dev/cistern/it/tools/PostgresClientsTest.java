package dev.cistern.it.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import dev.cistern.LeaseMode;
import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

@ParameterizedClass
@EnumSource(LeaseMode.class)
class PostgresClientsTest {
    @Parameter
    LeaseMode mode;

    private ToolBench bench;

    @BeforeEach
    void createTable() throws SQLException {
        bench = new ToolBench(RealDriver.POSTGRESQL, mode);
        run("create table item (id int primary key)");
    }

    @AfterEach
    void nothingReachesTheNextBorrower() throws SQLException {
        bench.close();
    }

    @Test
    void jooq() {
        DSLContext sql = DSL.using(bench.pool, SQLDialect.POSTGRES);
        var id = field("id", Integer.class);
        sql.transaction(outer -> {
            outer.dsl().batch("insert into item values (?)").bind(1).bind(2).execute();
            assertThatThrownBy(() ->
                            outer.dsl().transaction(nested -> nested.dsl().execute("insert into item values (3), (1)")))
                    .hasMessageContaining("duplicate key");
            outer.dsl().execute("set lock_timeout = '7s'");
        });

        assertThat(sql.insertInto(table("item"), id)
                        .values(4)
                        .returningResult(id)
                        .fetchSingle()
                        .value1())
                .isEqualTo(4);
        try (var rows =
                sql.select(id).from(table("item")).orderBy(id).fetchSize(1).fetchStream()) {
            assertThat(rows.map(row -> row.value1())).containsExactly(1, 2, 4);
        }
    }

    @Test
    void jdbi() {
        Jdbi jdbi = Jdbi.create(bench.pool);
        jdbi.useTransaction(TransactionIsolationLevel.SERIALIZABLE, handle -> {
            handle.prepareBatch("insert into item values (?)").add(1).add(2).execute();
            assertThat(handle.select("show transaction_isolation")
                            .mapTo(String.class)
                            .one())
                    .isEqualTo("serializable");
            handle.execute("set lock_timeout = '7s'");
        });
        assertThatThrownBy(() -> jdbi.useTransaction(handle -> {
                    handle.execute("insert into item values (3)");
                    throw new IllegalStateException("undo");
                }))
                .hasMessage("undo");

        List<Integer> ids = jdbi.withHandle(handle -> handle.setReadOnly(true)
                .createQuery("select id from item where id = any(:ids) order by id")
                .bindArray("ids", Integer.class, 1, 2, 3)
                .mapTo(Integer.class)
                .list());
        assertThat(ids).containsExactly(1, 2);
    }

    @Test
    void copy() throws Exception {
        var out = new StringWriter();
        try (Connection connection = bench.pool.getConnection()) {
            var copy = connection.unwrap(PGConnection.class).getCopyAPI();
            copy.copyIn("copy item from stdin", new StringReader("1\n2\n"));
            connection.setAutoCommit(false);
            copy.copyIn("copy item from stdin", new StringReader("3\n"));
            copy.copyOut("copy item to stdout", out);
        }

        assertThat(out).hasToString("1\n2\n3\n");
        assertThat(bench.rows("item"))
                .as("without the row that was not committed")
                .isEqualTo(2);
    }

    @Test
    void listen() throws Exception {
        try (Connection connection = bench.pool.getConnection()) {
            Sql.execute(connection, "listen news");
            run("notify news, 'first'");

            assertThat(connection.unwrap(PGConnection.class).getNotifications(60_000))
                    .extracting(PGNotification::getParameter)
                    .containsExactly("first");
            Sql.execute(connection, "notify news, 'unread'");
        }

        List<Connection> next = new ArrayList<>();
        while (next.size() < bench.pool.getMaxSize()) {
            next.add(bench.pool.getConnection());
        }
        for (Connection connection : next) {
            assertThat(connection.unwrap(PGConnection.class).getNotifications()).isNullOrEmpty();
        }
        for (Connection connection : next) {
            connection.close();
        }
    }

    private void run(String statement) throws SQLException {
        try (Connection connection = bench.pool.getConnection()) {
            Sql.execute(connection, statement);
        }
    }
}
