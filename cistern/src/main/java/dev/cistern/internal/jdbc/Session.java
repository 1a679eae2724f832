package dev.cistern.internal.jdbc;

import dev.cistern.Credentials;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.Reset;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * One physical connection, and what its current borrower has done to it. Only its owner writes to it; the slot's state
 * word publishes those writes to the next owner. It never refers to a handle, or a dropped one could not be collected.
 */
final class Session {
    final JdbcPool pool;
    final Engine<Session> engine;
    final PoolTime time;
    final Link link;
    final Connection raw;
    final Dialect dialect;
    final SqlImpacts impacts;
    final LoanSql sql;
    final ValueResidence residence;

    /** Whether preparing a statement may already change the session. */
    final boolean actsOnPrepare;

    final SqlTexts texts;
    final @Nullable StatementCache statements;
    final SessionState state;

    /** What every borrower starts with. */
    final SessionSettings defaults;

    /** What it logged in with. */
    final Credentials credentials;

    final Dialect.Storage storage;

    /** Null unless {@link MemoryDatabase} may keep the connection, and what is left open on it would do harm. */
    final @Nullable OpenCursors cursors;

    // Learnt during set-up, and constant afterwards.

    @Nullable
    Reset reset;

    /** Null unless the server reports changes to the session, and the pool has a use for that. */
    @Nullable
    HiddenCode hiddenCode;

    /** Whether a proxy may run each transaction in another server session. */
    boolean sharesSessions;

    boolean requestBoundaries;
    boolean cleansEveryLoan;
    boolean rollsBackForFree;
    FailoverWatch.Role role = FailoverWatch.Role.UNKNOWN;

    /** The number of read-only errors in the pool when its role was last asked. */
    long roleAskedAt;

    // The current loan. SessionCleaner clears these.

    /** A call under manual commit has run since the last commit or rollback, or SQL has begun a transaction. */
    boolean working;

    /** The settings may have changed behind our back, so getters and setters go straight to the driver. */
    boolean direct;

    /** SQL may have left something in the server session. */
    boolean changed;

    /** SQL may have made a name stand for another table, if only for a while. */
    boolean redirected;

    /** The borrower has the driver's own connection or statement. */
    boolean unwrapped;

    /** The borrower has a LOB, an array or a stream, which may use the connection unseen. */
    boolean escaped;

    /** An error has called its health into question. */
    boolean doubted;

    /** An XA branch is active or prepared, so only its {@code XAResource} may end the transaction. */
    volatile boolean inBranch;

    /** The statement being executed, so that it can be cancelled. Read by other threads as a hint. */
    @Nullable
    Statement running;

    Session(
            JdbcPool pool,
            Link link,
            Dialect dialect,
            SessionState state,
            boolean autoCommit,
            Credentials credentials,
            Dialect.Storage storage) {
        this.pool = pool;
        this.engine = pool.engine;
        this.time = engine.time();
        this.link = link;
        this.raw = link.connection();
        this.dialect = dialect;
        this.texts = dialect.keepsGlobalTables()
                ? pool.texts(dialect.syntax()).keepingGlobalTables()
                : pool.texts(dialect.syntax());
        this.impacts = pool.impacts(dialect.syntax());
        this.sql = new LoanSql(this);
        this.residence = new ValueResidence(raw, dialect.syntax());
        this.actsOnPrepare = dialect.syntax() == Syntax.SQLITE;
        int cacheSize = pool.settings.require(JdbcSettings.STATEMENT_CACHE_SIZE);
        this.statements = cacheSize == 0 ? null : new StatementCache(cacheSize);
        this.state = state;
        this.defaults = SessionSettings.baseline(autoCommit);
        this.credentials = credentials;
        this.storage = storage;
        this.cursors =
                storage != Dialect.Storage.DURABLE && dialect.cursorsOutliveRollback() ? new OpenCursors() : null;
    }

    /** Whether undoing the loan's work takes a round trip. */
    boolean mayHaveWork() {
        return working || direct || (escaped && !state.has.autoCommit);
    }

    void rollBack() throws SQLException {
        if (direct) {
            dialect.rollBackAnything(raw);
            state.has = state.has.withAutoCommit(true);
        } else if (!state.has.autoCommit && (mayHaveWork() || rollsBackForFree)) {
            raw.rollback();
        }
        working = false;
    }

    /** Runs the pool's own round trips under a network timeout, and leaves that timeout at its baseline. */
    <R> R bounded(SqlCall<R> call) throws SQLException {
        int millis = PoolTime.ceilMillis(engine.limits().validationTimeout());
        boolean set = state.hasBaseline(SessionProperty.NETWORK_TIMEOUT)
                && OptionalCalls.setNetworkTimeout(raw, dialect, millis);
        if (set) {
            // So that nothing in the call takes the bound for a borrower's setting and undoes it.
            state.has = state.has.with(SessionProperty.NETWORK_TIMEOUT, null);
        }
        R result = call.run();
        if (set && !raw.isClosed()) {
            SessionProperty.NETWORK_TIMEOUT.write(raw, state.baseline(SessionProperty.NETWORK_TIMEOUT));
        }
        return result;
    }
}
