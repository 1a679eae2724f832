package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.ConnectionDelegate.StatementMaker;
import dev.cistern.internal.delegate.ReplayStep;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Everything that a borrower has put into a statement, from which it can be made on any connection. */
final class StatementReplay {
    private static final ReplayStep[] NO_STEPS = {};

    /** A parameter with a higher index is kept among the named ones, so that a wild index costs no memory. */
    private static final int MOST_INDEXED = 1 << 16;

    /** Null for a plain statement. */
    final @Nullable String sql;

    final boolean asksKeys;

    private final StatementMaker maker;

    /** The values of parameters 1 and up. */
    private @Nullable ReplayStep[] indexed = NO_STEPS;

    // Most statements need none of these collections, so each starts as a shared immutable one.
    private Map<Object, ReplayStep> named = Map.of();
    private Map<Object, ReplayStep> options = Map.of();
    private List<ReplayStep> batch = List.of();
    private Set<String> batchedSql = Set.of();

    StatementReplay(@Nullable String sql, boolean asksKeys, StatementMaker maker) {
        this.sql = sql;
        this.asksKeys = asksKeys;
        this.maker = maker;
    }

    /** A copy that later changes by the borrower cannot reach, or null if there is no sure way to make one. */
    @SuppressWarnings("JavaUtilDate") // JDBC's own dates are Dates.
    static @Nullable Object snapshot(Object value) {
        if (value instanceof Date date) {
            return date.clone();
        } else if (value instanceof Calendar calendar) {
            return calendar.clone();
        } else if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        String home = value.getClass().getPackageName();
        boolean immutable = value instanceof String
                || value instanceof Boolean
                || value instanceof Character
                || value instanceof UUID
                || value instanceof Enum
                || (value instanceof Number && (home.equals("java.lang") || home.equals("java.math")))
                || (home.equals("java.time") && !value.getClass().isArray());
        return immutable ? value : null;
    }

    void setParameter(int index, ReplayStep step) {
        if (index < 1 || index > MOST_INDEXED) {
            setParameter((Object) index, step);
            return;
        }
        if (index > indexed.length) {
            @Nullable ReplayStep[] grown = new ReplayStep[Math.max(index, Math.max(4, 2 * indexed.length))];
            System.arraycopy(indexed, 0, grown, 0, indexed.length);
            indexed = grown;
        }
        indexed[index - 1] = step;
    }

    /** A name that is a list stands for the registration of an out parameter. */
    void setParameter(Object name, ReplayStep step) {
        named = named.isEmpty() ? new LinkedHashMap<>() : named;
        named.put(name, step);
    }

    /** Registrations of out parameters stay, as they do in a driver. */
    void clearParameters() {
        Arrays.fill(indexed, null);
        if (!named.isEmpty()) {
            named.keySet().removeIf(name -> !(name instanceof List));
        }
    }

    void setOption(String name, ReplayStep step) {
        options = options.isEmpty() ? new LinkedHashMap<>() : options;
        options.remove(name);
        options.put(name, step);
    }

    /** Adds the present parameters to the batch. */
    void addRow() {
        @Nullable ReplayStep[] row = Arrays.copyOf(indexed, indexed.length + named.size());
        int next = indexed.length;
        for (ReplayStep parameter : named.values()) {
            row[next++] = parameter;
        }
        addToBatch(statement -> {
            ((PreparedStatement) statement).clearParameters();
            for (ReplayStep parameter : row) {
                if (parameter != null) {
                    parameter.on(statement);
                }
            }
            ((PreparedStatement) statement).addBatch();
        });
    }

    void addText(String text, ReplayStep step) {
        addToBatch(step);
        batchedSql = batchedSql.isEmpty() ? new LinkedHashSet<>() : batchedSql;
        batchedSql.add(text);
    }

    Set<String> batchedSql() {
        return batchedSql;
    }

    void clearBatch() {
        batch = List.of();
        batchedSql = Set.of();
    }

    /**
     * Makes the statement and replays its steps. A step that the driver refuses is dropped and its error is thrown, so
     * that the statement is left as if the driver had refused the borrower's own call.
     */
    Statement makeOn(Connection connection) throws SQLException {
        Statement statement = maker.make(connection);
        try {
            if (!options.isEmpty()) {
                replay(options.values(), statement);
            }
            if (!batch.isEmpty()) {
                replay(batch, statement);
                if (sql != null) {
                    ((PreparedStatement) statement).clearParameters();
                }
            }
            replayIndexed(statement);
            if (!named.isEmpty()) {
                replay(named.values(), statement);
            }
            return statement;
        } catch (SQLException | RuntimeException | Error e) {
            statement.close();
            throw e;
        }
    }

    private void addToBatch(ReplayStep step) {
        batch = batch.isEmpty() ? new ArrayList<>() : batch;
        batch.add(step);
    }

    private void replayIndexed(Statement statement) throws SQLException {
        for (int i = 0; i < indexed.length; i++) {
            ReplayStep step = indexed[i];
            try {
                if (step != null) {
                    step.on(statement);
                }
            } catch (SQLException e) {
                indexed[i] = statement.isClosed() ? step : null;
                throw e;
            }
        }
    }

    private static void replay(Iterable<ReplayStep> steps, Statement statement) throws SQLException {
        for (Iterator<ReplayStep> each = steps.iterator(); each.hasNext(); ) {
            try {
                each.next().on(statement);
            } catch (SQLException e) {
                if (!statement.isClosed()) {
                    each.remove();
                }
                throw e;
            }
        }
    }
}
