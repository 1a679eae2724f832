package dev.cistern.internal.session;

import dev.cistern.Credentials;
import dev.cistern.ErrorVerdict;
import dev.cistern.HostStatus.Role;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.Reset;
import dev.cistern.internal.dialect.Variables;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One physical connection. Only its owner uses it. It never refers to a handle, or one that its borrower has dropped
 * could not be collected.
 */
public final class Session extends SessionState {
    public final SessionContext context;
    public final Engine<Session> engine;
    public final PoolTime time;
    public final Link link;
    public final Connection raw;
    public final Dialect dialect;
    public final SqlImpacts impacts;
    public final LoanSql sql;
    public final ValueResidence residence;

    /** Whether preparing a statement may already change the session. */
    public final boolean actsOnPrepare;

    public final SqlTexts texts;
    public final @Nullable StatementCache statements;
    public final AppliedSettings applied;

    /** What every borrower starts with. */
    public final BorrowerSettings defaults;

    /** What it logged in with. */
    final Credentials credentials;

    final Dialect.Storage storage;
    final LoanWatch watch = new LoanWatch();

    /** Null unless {@link EmbeddedDatabase} may keep the connection, and what is left open on it would do harm. */
    public final @Nullable OpenCursors cursors;

    // Learnt during set-up, and constant afterwards.

    @Nullable
    Reset reset;

    /** Null unless the server reports changes to the session, and the pool has a use for that. */
    @Nullable
    HiddenCodeTracker hiddenCode;

    /** Null unless the server is MariaDB or MySQL. */
    public @Nullable SessionDiagnostics diagnostics;

    /** Whether any proxy stands between this connection and the server, in whatever mode. */
    public boolean behindProxy;

    /** Whether a proxy may run each transaction in another server session. */
    boolean sharesSessions;

    /** See {@link ServerProcess}. */
    long serverProcess;

    /** Null unless this connection may put off commits. */
    public @Nullable OwedWork owed;

    /** Null unless variables can be put back without a reset. */
    @Nullable
    Variables variables;

    public boolean requestBoundaries;
    public boolean cleansEveryLoan;
    boolean rollsBackForFree;
    Role role = Role.UNKNOWN;

    /** The number of read-only errors in the pool when its role was last asked. */
    long roleAskedAt;

    Session(
            SessionContext context,
            Link link,
            Dialect dialect,
            AppliedSettings applied,
            boolean autoCommit,
            Credentials credentials,
            Dialect.Storage storage) {
        this.context = context;
        this.engine = context.engine;
        this.time = engine.time();
        this.link = link;
        this.raw = link.connection();
        this.dialect = dialect;
        this.texts = dialect.keepsGlobalTables()
                ? context.texts(dialect.syntax()).keepingGlobalTables()
                : context.texts(dialect.syntax());
        this.impacts = context.impacts(dialect);
        this.sql = new LoanSql(this);
        this.residence = new ValueResidence(raw, dialect.syntax());
        this.actsOnPrepare = dialect.syntax() == Syntax.SQLITE;
        int cacheSize = context.settings.require(JdbcSettings.STATEMENT_CACHE_SIZE);
        this.statements = cacheSize == 0 ? null : new StatementCache(cacheSize);
        this.applied = applied;
        this.defaults = BorrowerSettings.baseline(autoCommit);
        this.credentials = credentials;
        this.storage = storage;
        this.cursors =
                storage != Dialect.Storage.DURABLE && dialect.cursorsOutliveRollback() ? new OpenCursors() : null;
    }

    /** Whether undoing the loan's work takes a round trip. */
    public boolean needsRollback() {
        return isInTransaction() || isUntracked() || (hasGivenOutValue() && !applied.current.autoCommit);
    }

    /** Whether starting a branch here could commit work of the borrower's, seen or unseen. */
    public boolean hasLocalWork() throws SQLException {
        // Under auto-commit a LOB leaves no work open, and MariaDB's driver claims a transaction after any error.
        boolean valueMayHaveWorked = hasGivenOutValue() && !applied.current.autoCommit;
        if (isInTransaction() || (!isUnwrapped() && !valueMayHaveWorked)) {
            return isInTransaction();
        }
        // Where the driver cannot tell, manual commit on an unwrapped connection is taken for a yes.
        return dialect.isKnownInTransaction(raw)
                || (isUnwrapped() && !dialect.rollsBackForFree(raw) && !raw.getAutoCommit());
    }

    @Override
    void endedLoan() {
        super.endedLoan();
        sql.forgetLoan();
    }

    /** What an error from this connection says about it. */
    public ErrorVerdict judge(SQLException error) {
        ErrorVerdict verdict;
        try {
            verdict = raw.isClosed() ? ErrorVerdict.FATAL : Errors.judge(error, dialect);
        } catch (SQLException | RuntimeException e) {
            verdict = ErrorVerdict.FATAL;
        }
        try {
            ErrorVerdict overruled = context.classifier == null ? null : context.classifier.classify(error, verdict);
            return overruled != null ? overruled : verdict;
        } catch (RuntimeException e) {
            engine.events().warn("the error classifier failed", e);
            return verdict;
        }
    }

    /** The error, or a copy of it without the pool's secrets and this login's. */
    public Throwable scrub(Throwable error) {
        return context.scrub(error, credentials);
    }

    /** Sends what the connection owes, or waits for the pool thread that is sending it. */
    public void payDebt() throws SQLException {
        if (mayOwe() && owed != null) {
            owed.pay();
            settled();
        }
    }

    public void rollBack() throws SQLException {
        if (mayOwe() && !needsRollback()) {
            // The only transaction that can be open is the one whose end is owed.
            return;
        }
        payDebt();
        if (isUntracked()) {
            dialect.rollBackAnything(raw);
            applied.current = applied.current.withAutoCommit(true);
        } else if (!applied.current.autoCommit && (needsRollback() || rollsBackForFree)) {
            raw.rollback();
        }
        endedWork();
    }

    /** Runs the pool's own round trips under a network timeout, and leaves that timeout at its baseline. */
    <R> R bounded(SqlCall<R> call) throws SQLException {
        payDebt();
        int millis = PoolTime.ceilMillis(engine.limits().validationTimeout());
        boolean set = applied.hasBaseline(SessionProperty.NETWORK_TIMEOUT)
                && OptionalCalls.setNetworkTimeout(raw, dialect, millis);
        if (set) {
            // Recorded as the baseline, so that nothing in the call takes this timeout for a borrower's and undoes it.
            applied.current = applied.current.with(SessionProperty.NETWORK_TIMEOUT, null);
        }
        R result = call.run();
        if (set && !raw.isClosed()) {
            SessionProperty.NETWORK_TIMEOUT.write(raw, applied.baseline(SessionProperty.NETWORK_TIMEOUT));
        }
        return result;
    }
}
