package dev.cistern.it.session;

import static java.sql.ResultSet.CLOSE_CURSORS_AT_COMMIT;
import static java.sql.ResultSet.HOLD_CURSORS_OVER_COMMIT;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** The calls that scripts are made of, in topics whose calls bear on each other. */
final class Vocabulary {
    private interface Setter<V> {
        void set(Connection connection, V value) throws SQLException;
    }

    static final Receiver<Connection> HANDLE = new Receiver<>("connection", Connection.class, c -> c);
    private static final Receiver<Savepoint> SAVEPOINT =
            new Receiver<>("savepoint", Savepoint.class, Connection::setSavepoint);
    private static final Receiver<Savepoint> NAMED_SAVEPOINT =
            new Receiver<>("namedSavepoint", Savepoint.class, c -> c.setSavepoint("named"));

    static final Call RETURN = new Call("close, and borrow again", borrower -> {
        borrower.close();
        return Call.DONE;
    });

    private final Sandbox sandbox;
    private final SqlTexts texts;
    private final Receiver<Connection> raw;
    private final List<List<Call>> settings;
    private final List<List<Call>> rawSettings;
    private final List<List<Call>> otherTopics;

    Vocabulary(Sandbox sandbox) {
        this.sandbox = sandbox;
        texts = SqlTexts.of(sandbox);
        raw = new Receiver<>("unwrapped", Connection.class, c -> c.unwrap(sandbox.driver.connectionType()));
        settings = settings(HANDLE);
        rawSettings = settings(raw);
        otherTopics = List.of(
                executions(SqlTexts.WRITES),
                executions(SqlTexts.FAILING),
                executions(texts.transactional()),
                executions(texts.lasting()),
                keptStatement(),
                keptPrepared(texts.probe()),
                keptPrepared(SqlTexts.UPDATE),
                join(keptPrepared("begin"), keptPrepared(texts.lasting().get(0)).toArray(Call[]::new)),
                keptResult(),
                savepoints(),
                metadata(),
                sundries());
    }

    /** A few topics, with the calls that every script needs to do work, see it and end its loans. */
    List<Call> sample(RandomGenerator random) {
        List<Call> calls = new ArrayList<>(Collections.nCopies(random.nextInt(1, 4), RETURN));
        calls.addAll(Collections.nCopies(random.nextInt(1, 3), execute(HANDLE, texts.probe())));
        calls.addAll(someOf(transactions(HANDLE), random));
        int setting = random.nextInt(settings.size());
        calls.addAll(someOf(settings.get(setting), random));
        calls.add(getter(settings.get(setting)));
        calls.add(getter(pick(settings, random)));
        for (int left = random.nextInt(3); left > 0; left--) {
            calls.addAll(someOf(pick(random.nextInt(4) == 0 ? settings : otherTopics, random), random));
        }
        if (random.nextInt(3) == 0) {
            calls.add(execute(HANDLE, pick(random.nextBoolean() ? SqlTexts.FAILING : texts.transactional(), random)));
        }
        if (random.nextInt(4) == 0) {
            calls.addAll(news());
        }
        if (random.nextInt(4) == 0) {
            calls.addAll(someOf(rawSettings.get(setting), random));
            calls.add(pick(transactions(raw), random));
        }
        return calls;
    }

    /** Calls that touch no table, and so never wait for another borrower's locks. */
    List<Call> sampleOfSettings(RandomGenerator random) {
        List<Call> calls = new ArrayList<>(someOf(pick(settings, random), random));
        calls.add(execute(HANDLE, texts.probe()));
        return calls;
    }

    /** One topic per setting, with its getter last. */
    private List<List<Call>> settings(Receiver<Connection> on) {
        String[] names = {sandbox.home, sandbox.other, "missing", "", null};
        Map<String, Class<?>> types = Map.of("point", String.class);
        return List.of(
                join(
                        setters(on, "setAutoCommit", Connection::setAutoCommit, true, false),
                        on.ask("getAutoCommit()", Connection::getAutoCommit)),
                join(
                        setters(on, "setReadOnly", Connection::setReadOnly, true, false),
                        on.ask("isReadOnly()", Connection::isReadOnly)),
                join(
                        setters(on, "setTransactionIsolation", Connection::setTransactionIsolation, 1, 2, 4, 8, 0, 3),
                        on.ask("getTransactionIsolation()", Connection::getTransactionIsolation)),
                join(
                        setters(on, "setCatalog", Connection::setCatalog, names),
                        on.ask("getCatalog()", Connection::getCatalog)),
                join(
                        setters(on, "setSchema", Connection::setSchema, names),
                        on.ask("getSchema()", Connection::getSchema)),
                join(
                        setters(
                                on,
                                "setHoldability",
                                Connection::setHoldability,
                                HOLD_CURSORS_OVER_COMMIT,
                                CLOSE_CURSORS_AT_COMMIT,
                                7),
                        on.ask("getHoldability()", Connection::getHoldability)),
                join(
                        setters(
                                on,
                                "setNetworkTimeout",
                                (c, ms) -> c.setNetworkTimeout(Runnable::run, ms),
                                0,
                                60_000,
                                90_500,
                                -1),
                        on.tell("setNetworkTimeout(no executor)", c -> c.setNetworkTimeout(null, 70_000)),
                        on.ask("getNetworkTimeout()", Connection::getNetworkTimeout)),
                List.of(
                        on.tell("setTypeMap({point})", c -> c.setTypeMap(new HashMap<>(types))),
                        on.tell("setTypeMap({})", c -> c.setTypeMap(new HashMap<>())),
                        on.tell("setTypeMap(null)", c -> c.setTypeMap(null)),
                        on.ask("getTypeMap()", Connection::getTypeMap)),
                join(
                        setters(
                                on,
                                "setClientInfo:ApplicationName",
                                (c, v) -> c.setClientInfo("ApplicationName", v),
                                "a",
                                "b",
                                null),
                        on.tell("setClientInfo(Unheard, c)", c -> c.setClientInfo("Unheard", "c")),
                        on.tell("setClientInfo(null, d)", c -> c.setClientInfo(null, "d")),
                        on.tell("setClientInfo({})", c -> c.setClientInfo(new Properties())),
                        on.tell("setClientInfo({ApplicationName=e})", c -> c.setClientInfo(applicationName("e"))),
                        on.tell("setClientInfo({ApplicationName=f, Unheard=g})", c -> {
                            Properties both = applicationName("f");
                            both.setProperty("Unheard", "g");
                            c.setClientInfo(both);
                        }),
                        on.ask("getClientInfo(ApplicationName)", c -> c.getClientInfo("ApplicationName")),
                        on.ask("getClientInfo()", Vocabulary::clientInfo)));
    }

    private static List<Call> transactions(Receiver<Connection> on) {
        return join(
                setters(on, "setAutoCommit", Connection::setAutoCommit, true, false),
                on.tell("commit()", Connection::commit),
                on.tell("rollback()", Connection::rollback),
                execute(on, SqlTexts.READ),
                execute(on, SqlTexts.UPDATE));
    }

    private static List<Call> executions(List<String> texts) {
        return texts.stream().map(sql -> execute(HANDLE, sql)).toList();
    }

    private List<Call> keptStatement() {
        var statement = new Receiver<>("statement", Statement.class, Connection::createStatement);
        return List.of(
                statement.renew(),
                statement.ask("execute(probe)", s -> Rows.of(s, s.execute(texts.probe()))),
                statement.ask("executeUpdate(update)", s -> s.executeUpdate(SqlTexts.UPDATE)),
                statement.tell("addBatch(update)", s -> s.addBatch(SqlTexts.UPDATE)),
                statement.tell("addBatch(begin)", s -> s.addBatch("begin")),
                statement.ask("executeBatch()", s -> Arrays.toString(s.executeBatch())),
                statement.ask("getResultSetHoldability()", Statement::getResultSetHoldability),
                statement.tell("setQueryTimeout(100)", s -> s.setQueryTimeout(100)),
                statement.ask("getQueryTimeout()", Statement::getQueryTimeout),
                statement.tellLast("close()", Statement::close));
    }

    private static List<Call> keptPrepared(String sql) {
        var prepared = new Receiver<>("prepared(" + sql + ")", PreparedStatement.class, c -> c.prepareStatement(sql));
        return List.of(
                prepared.renew(),
                prepared.ask("execute()", p -> Rows.of(p, p.execute())),
                prepared.ask(
                        "getParameterMetaData()", p -> p.getParameterMetaData().getParameterCount()),
                prepared.tellLast("close()", Statement::close));
    }

    private static List<Call> keptResult() {
        var result = new Receiver<>("rowByRowResult", ResultSet.class, c -> {
            Statement statement = c.createStatement();
            statement.setFetchSize(1);
            return statement.executeQuery(SqlTexts.READ);
        });
        return List.of(
                result.renew(),
                result.ask("next()", r -> r.next() ? r.getString(1) : "no more"),
                result.ask("isClosed()", ResultSet::isClosed),
                result.tellLast("getStatement().close()", r -> r.getStatement().close()));
    }

    private List<Call> news() {
        if (sandbox.driver.usesCatalogs() || sandbox.driver == Sandbox.Driver.DERBY) {
            // A serializable reader would block the writer. The probe shows an open transaction there instead.
            return List.of();
        }
        Call publish = new Call("another session commits news", borrower -> {
            sandbox.publishNews();
            return Call.DONE;
        });
        Call read = execute(HANDLE, "select count(*) from " + sandbox.table(sandbox.home, "news"));
        return List.of(publish, publish, read, read);
    }

    private static List<Call> savepoints() {
        return List.of(
                SAVEPOINT.renew(),
                NAMED_SAVEPOINT.renew(),
                withSavepoint("rollback", Connection::rollback, SAVEPOINT),
                withSavepoint("rollback", Connection::rollback, NAMED_SAVEPOINT),
                withSavepoint("releaseSavepoint", Connection::releaseSavepoint, SAVEPOINT));
    }

    private static List<Call> metadata() {
        var metadata = new Receiver<>("metadata", DatabaseMetaData.class, Connection::getMetaData);
        return List.of(
                metadata.renew(),
                metadata.ask("isReadOnly()", DatabaseMetaData::isReadOnly),
                metadata.ask("getDatabaseProductName()", DatabaseMetaData::getDatabaseProductName),
                metadata.ask("getDefaultTransactionIsolation()", DatabaseMetaData::getDefaultTransactionIsolation),
                metadata.ask("getPrimaryKeys(in the current namespace)", m -> {
                    Connection c = m.getConnection();
                    String table = m.storesUpperCaseIdentifiers() ? "ITEMS" : "items";
                    return Rows.of(m.getPrimaryKeys(c.getCatalog(), c.getSchema(), table));
                }));
    }

    private static List<Call> sundries() {
        return List.of(
                HANDLE.ask("isValid(60)", c -> c.isValid(60)),
                HANDLE.ask("isClosed()", Connection::isClosed),
                HANDLE.ask("getWarnings()", c -> states(c.getWarnings())),
                HANDLE.tell("clearWarnings()", Connection::clearWarnings),
                HANDLE.ask("nativeSQL()", c -> c.nativeSQL("select {fn ucase('a')}")),
                HANDLE.ask("createClob()", c -> c.createClob().length()));
    }

    static Call execute(Receiver<Connection> on, String sql) {
        return on.ask("execute(" + sql + ")", c -> {
            try (Statement statement = c.createStatement()) {
                return Rows.of(statement, statement.execute(sql));
            }
        });
    }

    private static Call withSavepoint(String method, Setter<Savepoint> call, Receiver<Savepoint> savepoint) {
        return new Call(HANDLE.name() + "." + method + "(" + savepoint.name() + ")", borrower -> {
            call.set(borrower.get(HANDLE), borrower.get(savepoint));
            return Call.DONE;
        });
    }

    @SafeVarargs
    private static <V> List<Call> setters(Receiver<Connection> on, String method, Setter<V> setter, V... values) {
        List<Call> calls = new ArrayList<>();
        for (V value : values) {
            calls.add(on.tell(method + "(" + value + ")", c -> setter.set(c, value)));
        }
        return calls;
    }

    private static Call getter(List<Call> setting) {
        return setting.get(setting.size() - 1);
    }

    /** HSQLDB gives null for none, where a handle gives an empty list as JDBC says. */
    private static Map<Object, Object> clientInfo(Connection connection) throws SQLException {
        Properties all = connection.getClientInfo();
        return all == null ? Map.of() : new TreeMap<>(all);
    }

    private static Properties applicationName(String name) {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", name);
        return properties;
    }

    private static List<String> states(SQLWarning first) {
        List<String> states = new ArrayList<>();
        for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
            states.add(warning.getSQLState());
        }
        return states;
    }

    static List<Call> someOf(List<Call> topic, RandomGenerator random) {
        return topic.stream().filter(call -> random.nextInt(3) > 0).toList();
    }

    static <T> T pick(List<T> all, RandomGenerator random) {
        return all.get(random.nextInt(all.size()));
    }

    private static List<Call> join(List<Call> first, Call... more) {
        return Stream.concat(first.stream(), Stream.of(more)).toList();
    }
}
