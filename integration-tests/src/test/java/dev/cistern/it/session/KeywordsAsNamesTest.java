package dev.cistern.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import dev.cistern.it.session.MovingClient.Layer;
import dev.cistern.it.session.Sandbox.Driver;
import dev.cistern.testkit.server.PgBouncer;
import dev.cistern.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table or a column may have any name that the database allows, also one that means something to the pool's lexer. */
class KeywordsAsNamesTest {
    private static final Path LEXER = Path.of("../cistern/src/main/java/dev/cistern/internal/sql");

    /** A constant of an enum, or a word in quotes. */
    private static final Pattern WORD = Pattern.compile("(?m)^ {4}([A-Z_]+)[,;]$|\"([a-z][a-z_]+)\"");

    /** Each runs in a transaction of its own, so that none follows another on its connection. */
    private static final List<String> TEXTS = List.of(
            "select W from W order by W for update",
            "with W (W) as (select 2) select W from W",
            "select W.W, (W) W from W where W in (1)",
            "insert into HOME.W (W) values (1)",
            "update W set W = W + 1");

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, LEASES", "MARIADB, LEASES", "H2, JTA_WITH_LEASES"})
    void everyWordOfTheLexerIsAGoodName(Driver driver, Layer layer) throws Exception {
        Set<String> words = words();
        assertThat(words).contains("identity", "changes", "value", "lastval", "atomic", "chain");
        int succeeded = 0;
        try (Sandbox sandbox = new Sandbox(driver)) {
            List<String> names = new ArrayList<>();
            for (String word : words) {
                names.add(createTable(sandbox, word));
            }
            try (MovingClient moving = new MovingClient(sandbox, layer, Defaults.OF_THE_DRIVER, false);
                    Connection direct = sandbox.connect()) {
                for (String name : names) {
                    try (Connection handle = moving.connect()) {
                        for (String text : TEXTS) {
                            String sql = text.replace("W", name).replace("HOME", sandbox.home);
                            String expected = outcome(() -> direct, direct, sql);
                            assertThat(outcome(moving, handle, sql)).as(sql).isEqualTo(expected);
                            succeeded += expected.startsWith("SQLState") ? 0 : 1;
                        }
                    }
                }
            }
        }
        assertThat(succeeded).isGreaterThan(words.size() * (TEXTS.size() - 1));
    }

    /** There a text that is taken to change the session, or to ask for a key, is refused. */
    @Test
    void everyWordOfTheLexerIsAGoodNameBehindPgBouncer() throws Exception {
        String script = """
                create table W (W int); create index on W (W); insert into W (W) values (1);
                select t.W as W from W t, (values (1)) W (n); select W from W as W (W);
                with W (W) as (select 2) select W from W; update W set W = W + 1; drop table W""";
        Set<String> words = words();
        // These two are the server's own schema and view, and are no functions.
        words.removeIf(word -> word.startsWith("pg_temp") || word.equals("pg_settings"));
        PostgresServer server = PostgresServer.shared();
        server.execute("create schema keywords authorization " + server.user());
        try (PgBouncer bouncer = PgBouncer.launch(server, "transaction", 1);
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(bouncer.port());
                Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.execute("select setseed(0)")).hasMessageContaining("SET LOCAL");
            String keywords = Sql.text(connection, "select string_agg(word, ' ') from pg_get_keywords()");
            List<String> grammar = List.of(keywords.split(" ", -1));
            connection.setAutoCommit(false);
            statement.execute("set local search_path = keywords");
            for (String word : words) {
                statement.execute(script.replace("W", grammar.contains(word) ? '"' + word + '"' : word));
            }
            connection.rollback();
        }
    }

    private static Set<String> words() throws IOException {
        Set<String> words = new TreeSet<>();
        try (Stream<Path> files = Files.list(LEXER)) {
            for (Path file : files.toList()) {
                WORD.matcher(Files.readString(file))
                        .results()
                        .map(found -> found.group(found.group(1) != null ? 1 : 2))
                        .forEach(word -> words.add(word.toLowerCase(Locale.ROOT)));
            }
        }
        return words;
    }

    /** Gives the name, which is in quotes only if the database reserves the word. */
    private static String createTable(Sandbox sandbox, String word) throws SQLException {
        String quoted = (sandbox.driver.usesCatalogs() ? "`%s`" : "\"%s\"").formatted(word);
        String create = "create table %1$s as select 1 as %1$s";
        try {
            sandbox.rows("select %1$s from (select 1 as %1$s) %1$s".formatted(word));
            sandbox.execute(create.formatted(word));
            return word;
        } catch (SQLException reserved) {
            sandbox.execute(create.formatted(quoted));
            return quoted;
        }
    }

    private static String outcome(Client client, Connection connection, String sql) throws SQLException {
        client.begin(connection);
        try (Statement statement = connection.createStatement()) {
            return Rows.of(statement, statement.execute(sql));
        } catch (SQLException e) {
            return "SQLState " + e.getSQLState();
        } finally {
            client.end(connection, false, true);
            client.afterCall();
        }
    }
}
