package dev.cistern.internal.lease;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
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
final class Recipe {
    interface Maker {
        Statement make(Connection connection) throws SQLException;
    }

    /** Null for a plain statement. */
    final @Nullable String sql;

    final boolean asksKeys;
    final Map<Object, Step> options = new LinkedHashMap<>(0);
    final Map<Object, Step> parameters = new LinkedHashMap<>();
    final List<Step> batch = new ArrayList<>(0);
    final Set<String> batchedSql = new LinkedHashSet<>(0);

    private final Maker maker;

    Recipe(@Nullable String sql, boolean asksKeys, Maker maker) {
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

    /** A step that the driver refuses is dropped, as it would have been had the driver seen it when it was made. */
    Statement makeOn(Connection connection) throws SQLException {
        Statement statement = maker.make(connection);
        try {
            replay(options.values(), statement);
            replay(batch, statement);
            if (sql != null && !batch.isEmpty()) {
                ((PreparedStatement) statement).clearParameters();
            }
            replay(parameters.values(), statement);
            return statement;
        } catch (SQLException | RuntimeException | Error e) {
            statement.close();
            throw e;
        }
    }

    void clearBatch() {
        batch.clear();
        batchedSql.clear();
    }

    private static void replay(Iterable<Step> steps, Statement statement) throws SQLException {
        for (Iterator<Step> each = steps.iterator(); each.hasNext(); ) {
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
