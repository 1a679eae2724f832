package dev.cistern.it.session;

import static dev.cistern.it.session.Vocabulary.pick;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** A program with one connection, which calls any method of a statement or a result and tells what it sees. */
final class StatementProgram implements AutoCloseable {
    /**
     * One call. The seed decides its arguments, and the objects that it has to make first.
     *
     * @param type {@link Connection} stands for the start or the end of a transaction, which has no method
     */
    record Step(Class<?> type, Method method, long seed) {}

    static final String QUERY = "select id, txt from cells order by id";

    private static final List<String> PREPARED = List.of(
            "select id, txt from cells where id >= ? and txt <> ? order by id",
            "insert into cells (id, txt) values (?, ?)",
            "update cells set id = id + ?, txt = ? where id > 2");

    private final Client client;
    private final Connection connection;
    private final List<String> texts;
    private final boolean isGlobal;
    private final boolean autoCommit;

    /** JDBC says that a statement closes its results as it moves on or is closed, and these drivers do not always. */
    private final boolean leavesResultsOpen;

    private final IdentityHashMap<Object, String> lastExecution = new IdentityHashMap<>();
    private boolean inTransaction;
    private Statement plain;
    private PreparedStatement prepared;
    private ResultSet result;
    private Object madeResult;

    /** The last call with its arguments. */
    String said;

    /** @param isGlobal whether to keep to what global transactions allow, in both of the runs that are compared */
    StatementProgram(Client client, Sandbox.Driver driver, boolean isGlobal) throws SQLException {
        this.client = client;
        this.isGlobal = isGlobal;
        leavesResultsOpen = driver == Sandbox.Driver.MARIADB || driver == Sandbox.Driver.HSQLDB;
        connection = client.connect();
        autoCommit = connection.getAutoCommit();
        texts = new ArrayList<>(List.of(
                QUERY,
                QUERY,
                "insert into cells (id, txt) values (40, 'new')",
                "update cells set txt = '7' where id < 3",
                "delete from cells where id = 40",
                "select absent from cells"));
        if (driver == Sandbox.Driver.POSTGRESQL) {
            texts.add(QUERY + "; update cells set txt = '8'; " + QUERY);
            texts.add("select 1 as id, '" + "n".repeat(70) + "'::text as " + "t".repeat(70));
        } else if (driver.usesCatalogs()) {
            texts.add("select 1 as id, 1 / 0 as txt");
        }
    }

    String run(Step step) throws SQLException {
        RandomGenerator random = new SplittableRandom(step.seed);
        try {
            return step.type == Connection.class ? turn(random.nextBoolean()) : call(step, random);
        } catch (SQLException e) {
            return describe(e);
        } finally {
            client.afterCall();
        }
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            if (inTransaction) {
                turn(true);
            }
        }
    }

    private String turn(boolean commit) throws SQLException {
        said = !inTransaction ? "begin" : commit ? "commit" : "rollback";
        if (isGlobal && result != null) {
            // No result outlives a global transaction.
            result.close();
            result = null;
        }
        inTransaction = !inTransaction;
        try {
            if (!inTransaction) {
                client.end(connection, commit, autoCommit);
                return Call.DONE;
            } else if (!autoCommit) {
                connection.commit();
            }
        } catch (SQLException e) {
            // Drivers and managers differ on whether to report that they rolled back. The rows show what was done.
        }
        if (inTransaction) {
            client.begin(connection);
        }
        return Call.DONE;
    }

    private String call(Step step, RandomGenerator random) throws SQLException {
        Method method = step.method;
        Object[] arguments = SampleArguments.of(method, texts, random);
        said = step.type.getSimpleName() + "." + method.getName()
                + Arrays.deepToString(arguments).replaceAll("java.util.GregorianCalendar.*", "UTC]");
        Object receiver = receiver(step.type, random);
        if (leavesResultsOpen
                && receiver == madeResult
                && result != null
                && method.getName().matches("execute.*|close|getMoreResults")) {
            result.close();
        }
        boolean wasClosed = receiver instanceof ResultSet rows ? rows.isClosed() : ((Statement) receiver).isClosed();
        try {
            return describe(method, receiver, invoke(method, receiver, arguments));
        } catch (InvocationTargetException e) {
            // Each driver has its own state for a closed object, and some have none.
            return wasClosed
                    ? StatementDifferentialTest.CLOSED
                    : e.getCause() instanceof SQLException refusal
                            ? describe(refusal)
                            : e.getCause().getClass().getName();
        } catch (IllegalAccessException | IOException e) {
            return e.getClass().getName();
        }
    }

    /**
     * JDBC does not say what a statement holds after an execution that was refused or had nothing to send. Some drivers
     * keep the outcome of the one before, so those questions are asked, but their answers are left out.
     */
    private Object invoke(Method method, Object receiver, Object[] arguments)
            throws InvocationTargetException, IllegalAccessException, SQLException {
        String name = method.getName();
        if (name.startsWith("execute")) {
            lastExecution.put(receiver, "failed");
            Object answer = method.invoke(receiver, arguments);
            boolean isEmpty = name.endsWith("Batch") && java.lang.reflect.Array.getLength(answer) == 0;
            lastExecution.put(receiver, isEmpty ? "failed" : name);
            return answer;
        }
        Object answer = method.invoke(receiver, arguments);
        String last = lastExecution.getOrDefault(receiver, "");
        boolean undefined = last.equals("failed")
                ? name.matches("getResultSet|getGeneratedKeys|get.*UpdateCount|getMoreResults|getWarnings")
                : last.endsWith("Batch") && name.matches("getResultSet|getMoreResults");
        if (undefined && answer instanceof ResultSet rows) {
            rows.close();
        }
        return undefined ? null : answer;
    }

    /** A closed object is replaced, but now and then it is called once more. */
    private Object receiver(Class<?> type, RandomGenerator random) throws SQLException {
        boolean renews = random.nextInt(8) > 0;
        int scrolling = random.nextBoolean() ? ResultSet.TYPE_SCROLL_INSENSITIVE : ResultSet.TYPE_FORWARD_ONLY;
        int updating = random.nextBoolean() ? ResultSet.CONCUR_UPDATABLE : ResultSet.CONCUR_READ_ONLY;
        if (type == PreparedStatement.class) {
            if (prepared == null || (renews && prepared.isClosed())) {
                String sql = pick(PREPARED, random);
                said += " on a new " + sql;
                prepared = sql.startsWith("insert")
                        ? connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS)
                        : connection.prepareStatement(sql);
                if (renews) {
                    prepared.setInt(1, 3);
                    prepared.setString(2, "9");
                }
            }
            return prepared;
        }
        boolean needsResult = type == ResultSet.class && (result == null || result.isClosed());
        if (plain == null || ((needsResult || (renews && type == Statement.class)) && plain.isClosed())) {
            said += " on a new statement " + scrolling + "/" + updating;
            plain = connection.createStatement(scrolling, updating);
        }
        if (needsResult) {
            said += " on a new result";
            result = plain.executeQuery(QUERY);
            madeResult = plain;
            result.next();
        }
        return type == ResultSet.class ? result : plain;
    }

    private String describe(SQLException failure) {
        said += " (" + String.valueOf(failure.getMessage()).lines().findFirst().orElse("") + ")";
        return String.valueOf(failure.getMessage()).contains("has since gone back to the pool")
                ? StatementDifferentialTest.REFUSED
                : "SQLState " + failure.getSQLState();
    }

    private String describe(Method method, Object receiver, Object answer) throws SQLException, IOException {
        if (answer instanceof ResultSet rows) {
            return describeResult(method, receiver, rows);
        } else if (answer instanceof Statement || answer instanceof Connection) {
            return "own: " + (connection.equals(answer) || answer == plain || answer == prepared);
        } else if (answer instanceof ResultSetMetaData columns) {
            return columns.getColumnCount() + " columns, " + columns.getColumnTypeName(1);
        } else if (answer instanceof ParameterMetaData parameters) {
            return parameters.getParameterCount() + " parameters";
        } else if (answer instanceof SQLWarning warning) {
            return "warning " + warning.getSQLState();
        } else if (answer instanceof InputStream bytes) {
            return Arrays.toString(bytes.readAllBytes());
        } else if (answer instanceof Reader chars) {
            StringWriter text = new StringWriter();
            chars.transferTo(text);
            return text.toString();
        } else if (answer instanceof Blob || answer instanceof Clob || answer instanceof SQLXML) {
            return "a LOB";
        } else if (answer instanceof java.sql.Array) {
            return "an array";
        }
        return Arrays.deepToString(new Object[] {answer});
    }

    private String describeResult(Method method, Object receiver, ResultSet rows) throws SQLException {
        // JDBC allows one call for each result. To a second, drivers give nothing or the closed result.
        if (method.getName().equals("getGeneratedKeys")) {
            // The keys themselves differ, because the runs share a table.
            return rows.isClosed() ? "" : Rows.of(rows).replaceAll("[^ ]+", "key");
        } else if (rows.isClosed()) {
            return "[null]";
        }
        result = rows;
        madeResult = receiver;
        return "rows";
    }
}
