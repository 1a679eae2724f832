package dev.cistern.internal.jdbc;

import dev.cistern.Execution;
import dev.cistern.StatementListener;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Events;
import dev.cistern.pool.PoolListener;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The options and listeners that concern statements. A pool with none has no such object, and pays one null check. */
final class StatementFeatures {
    /** Makes a driver's statement. */
    interface Maker {
        Statement make(String sql) throws SQLException;
    }

    private final Events events;
    private final StatementListener[] listeners;
    private final int queryTimeout;

    private StatementFeatures(Events events, List<StatementListener> listeners, int queryTimeout) {
        this.events = events;
        this.listeners = listeners.toArray(new StatementListener[0]);
        this.queryTimeout = queryTimeout;
    }

    static @Nullable StatementFeatures of(JdbcPool pool, List<PoolListener> all) {
        Settings settings = pool.settings;
        List<StatementListener> listeners = new ArrayList<>();
        for (PoolListener listener : all) {
            if (listener instanceof StatementListener interested) {
                listeners.add(interested);
            }
        }
        if (QueryLog.isWanted(settings)) {
            listeners.add(new QueryLog(pool.engine.events(), settings));
        }
        int statisticsSize = settings.require(JdbcSettings.SQL_STATISTICS_SIZE);
        pool.sqlStatistics().resize(statisticsSize);
        if (statisticsSize > 0) {
            listeners.add(pool.sqlStatistics());
        }
        int queryTimeout = (int) settings.require(JdbcSettings.QUERY_TIMEOUT).toSeconds();
        boolean none =
                listeners.isEmpty() && queryTimeout == 0 && settings.require(JdbcSettings.STATEMENT_CACHE_SIZE) == 0;
        return none ? null : new StatementFeatures(pool.engine.events(), listeners, queryTimeout);
    }

    /** Takes null for the text of a plain statement. The options are the other arguments that it is made with. */
    <S extends Statement> S create(
            ConnectionHandle loan, Class<S> kind, @Nullable String given, Maker maker, Object... options)
            throws SQLException {
        String sql = intercept(given);
        loan.preparing(sql);
        StatementHandle handle;
        try {
            StatementCache.Entry cached = sql == null ? null : fromCache(loan, kind, sql, maker, options);
            @SuppressWarnings("NullAway") // The maker of a plain statement ignores the text.
            Statement raw = cached != null ? cached.raw : maker.make(sql);
            handle = (StatementHandle)
                    (kind == CallableStatement.class
                            ? loan.callable((CallableStatement) raw, sql)
                            : kind == PreparedStatement.class
                                    ? loan.prepared((PreparedStatement) raw, sql)
                                    : loan.statement(raw));
            handle.watch = new StatementWatch(this, sql, cached);
        } catch (SQLException e) {
            throw loan.failed(e);
        } catch (Error e) {
            loan.slot.hitByError = true;
            throw loan.failed(e);
        }
        try {
            if (queryTimeout > 0) {
                handle.setQueryTimeout(queryTimeout);
            }
            for (StatementListener listener : listeners) {
                listener.created(handle);
            }
        } catch (SQLException | RuntimeException | Error e) {
            handle.close();
            throw e;
        }
        return kind.cast(handle);
    }

    @Nullable
    String intercept(@Nullable String given) throws SQLException {
        String sql = given;
        for (int i = 0; i < listeners.length && sql != null; i++) {
            sql = Objects.requireNonNull(listeners[i].intercept(sql), "A StatementListener gave null for SQL");
        }
        return sql;
    }

    /** The time to pass to {@link #executed}. */
    long startTiming(Loan loan) {
        return listeners.length == 0 ? 0 : loan.session.time.exact();
    }

    void executed(Loan loan, String sql, long startedAt, @Nullable Throwable failure) {
        if (listeners.length == 0) {
            return;
        }
        Session session = loan.session;
        Execution execution = new ObservedExecution(
                loan.slot.id(), sql, session.time.exact() - startedAt, failure, session.texts.masks());
        for (StatementListener listener : listeners) {
            try {
                listener.executed(execution);
            } catch (RuntimeException | Error e) {
                events.listenerFailed(e);
            }
        }
    }

    /** Once SQL may have changed what names mean, the cache is left alone for the rest of the loan. */
    private static StatementCache.@Nullable Entry fromCache(
            ConnectionHandle loan, Class<?> kind, String sql, Maker maker, Object[] options) throws SQLException {
        StatementCache cache = loan.session.statements;
        if (cache == null || loan.session.direct) {
            return null;
        }
        StatementCache.Key key = StatementCache.Key.of(kind, sql, options, loan.wanted);
        StatementCache.Entry found = cache.take(key);
        if (found != null) {
            return found;
        }
        PreparedStatement made = (PreparedStatement) maker.make(sql);
        try {
            return new StatementCache.Entry(key, made);
        } catch (SQLException | RuntimeException e) {
            made.close();
            throw e;
        }
    }
}
