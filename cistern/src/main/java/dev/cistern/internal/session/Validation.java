package dev.cistern.internal.session;

import dev.cistern.ConnectionValidator;
import dev.cistern.ErrorVerdict;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.pool.CheckOccasion;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Checks connections, and tells a check that is itself at fault from a connection that is dead. */
final class Validation {
    private final SessionContext context;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** Once the pool has a connection, no fault of the check stops it from opening others. */
    private volatile boolean started;

    Validation(SessionContext context) {
        this.context = context;
    }

    /** Whether the user has a check that has yet to be tried. */
    boolean needsTrial() {
        return !started && setting() != null;
    }

    /** Runs the user's check on one of the first connections. It throws if the check can never work. */
    boolean trial(Session session) throws SQLException {
        boolean passed = false;
        try {
            passed = run(session, CheckOccasion.CONNECT);
            if (session.isUntracked()) {
                throw new SQLException("it must leave auto-commit on", "25000");
            }
            if (!passed) {
                warn(session, "refused a new connection", null);
            }
        } catch (SQLException | RuntimeException e) {
            if (isDead(session, e)) {
                throw e;
            }
            if (!mayPass(session, e)) {
                String cause = e instanceof SQLException ? e.getMessage() : e.toString();
                throw new SQLException("Setting " + setting() + " failed on a new connection: " + cause, "42000", e);
            }
            warn(session, "failed on a new connection", e);
        }
        started = true;
        return passed;
    }

    boolean check(Session session, CheckOccasion occasion) throws SQLException {
        try {
            return run(session, occasion);
        } catch (SQLException | RuntimeException e) {
            if (setting() != null && !warned.get() && !isDead(session, e)) {
                warn(session, "failed on a connection that works", e);
            }
            throw e;
        }
    }

    /** The user's check runs at the defaults and under auto-commit, so it neither sees nor leaves a borrower's state. */
    private boolean run(Session session, CheckOccasion occasion) throws SQLException {
        String query = context.settings.get(JdbcSettings.VALIDATION_QUERY);
        ConnectionValidator validator = context.settings.get(JdbcSettings.VALIDATOR);
        if (query == null && validator == null) {
            if (!session.applied.defers) {
                // DuckDB's driver, for one, runs a query, which would begin the next borrower's transaction.
                session.applied.changeAutoCommit(true);
            }
            session.sql.sendsOwnCommand(false);
            return isValid(session);
        }
        session.sql.runsOwnQueries();
        session.applied.changeTo(BorrowerSettings.baseline(true));
        if (validator != null) {
            try {
                return validator.isValid(session.raw, occasion) && !leftManualCommit(session);
            } finally {
                // One that switched auto-commit off may have left work open, which a close must roll back.
                if (leftManualCommit(session)) {
                    session.lostTrack();
                }
            }
        }
        try (Statement statement = session.raw.createStatement()) {
            statement.execute(query);
            return true;
        }
    }

    private static boolean leftManualCommit(Session session) throws SQLException {
        return !session.raw.isClosed() && !session.raw.getAutoCommit();
    }

    private boolean isValid(Session session) throws SQLException {
        return session.raw.isValid(PoolTime.ceilSeconds(context.engine.limits().validationTimeout()));
    }

    /** Does not ask {@code isValid}, as a driver's lack of it is the usual reason for a check of one's own. */
    private static boolean isDead(Session session, Exception failure) throws SQLException {
        if (session.raw.isClosed()) {
            return true;
        }
        ErrorVerdict verdict =
                failure instanceof SQLException error ? Errors.judge(error, session.dialect) : ErrorVerdict.ORDINARY;
        return verdict == ErrorVerdict.FATAL || verdict == ErrorVerdict.DOUBTFUL;
    }

    /** Some drivers give no error a state or a code, not even a syntax error. A validator may throw such a one for "no". */
    private boolean mayPass(Session session, Exception failure) {
        if (!(failure instanceof SQLException error) || session.isUntracked()) {
            return false;
        }
        boolean bare = error.getSQLState() == null && error.getErrorCode() == 0;
        return (error instanceof SQLTransientException && bare)
                || (session.dialect.mayPass(error) && !(bare && setting() == JdbcSettings.VALIDATION_QUERY));
    }

    private @Nullable Setting<?> setting() {
        if (context.settings.get(JdbcSettings.VALIDATOR) != null) {
            return JdbcSettings.VALIDATOR;
        }
        return context.settings.get(JdbcSettings.VALIDATION_QUERY) != null ? JdbcSettings.VALIDATION_QUERY : null;
    }

    private void warn(Session session, String what, @Nullable Exception failure) {
        if (warned.compareAndSet(false, true)) {
            context.engine
                    .events()
                    .warn(
                            "the " + setting() + " " + what + ". While it does, every check costs a new login",
                            failure == null ? null : session.scrub(failure));
        }
    }
}
