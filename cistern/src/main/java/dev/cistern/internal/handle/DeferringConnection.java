package dev.cistern.internal.handle;

import static dev.cistern.internal.session.SessionProperty.CLIENT_INFO;
import static dev.cistern.internal.session.SessionProperty.ISOLATION;
import static dev.cistern.internal.session.SessionProperty.NETWORK_TIMEOUT;
import static dev.cistern.internal.session.SessionProperty.READ_ONLY;
import static dev.cistern.internal.session.SessionProperty.SCHEMA;

import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.session.AppliedSettings;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.Errors;
import dev.cistern.internal.session.Session;
import dev.cistern.internal.session.SessionProperty;
import dev.cistern.internal.session.SqlCall;
import java.sql.Connection;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A connection handle's getters and setters. A setter only notes what is wanted, unless its timing could show: then it
 * goes to the driver at once, and fails or commits there as it would without a pool.
 */
public abstract class DeferringConnection extends Loan implements SettingAccessors {
    private interface DriverCall {
        void run(Connection raw) throws SQLException;
    }

    DeferringConnection(Session session, Slot<Session> slot, long stamp, BorrowerSettings wanted, Object token) {
        super(session, slot, stamp, wanted, token);
    }

    abstract boolean hasOpenChildren();

    @Override
    public final boolean getAutoCommit() throws SQLException {
        requireOn();
        return session.isUntracked() ? call(session.raw::getAutoCommit) : wanted.autoCommit;
    }

    @Override
    public final void setAutoCommit(boolean on) throws SQLException {
        requireOn();
        if (!session.isUntracked()
                && (on == wanted.autoCommit || (isQuiet() && session.applied.hasAcceptedManualCommit))) {
            wanted = wanted.withAutoCommit(on);
            return;
        }
        call(() -> {
            session.raw.setAutoCommit(on);
            session.applied.hasAcceptedManualCommit |= !on;
            if (on) {
                session.endedWork();
            }
            nowHas(wanted.withAutoCommit(on));
            return on;
        });
    }

    @Override
    public final void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
        if (executor == null) {
            // Only some drivers refuse a null executor, so the driver has to see it.
            setBlindly(NETWORK_TIMEOUT, raw -> raw.setNetworkTimeout(null, millis));
        } else {
            choose(NETWORK_TIMEOUT, millis);
        }
    }

    @Override
    public final Properties getClientInfo() throws SQLException {
        return SessionProperty.copy((Properties) setting(CLIENT_INFO));
    }

    @Override
    public final @Nullable String getClientInfo(String name) throws SQLException {
        return call(() -> session.raw.getClientInfo(name));
    }

    @Override
    public final void setClientInfo(@Nullable String name, @Nullable String value) throws SQLClientInfoException {
        DriverCall asGiven = raw -> raw.setClientInfo(name, value);
        try {
            requireOn();
            Object current = wanted.get(CLIENT_INFO);
            if (name == null || value == null || current == BorrowerSettings.UNKNOWN || !session.applied.defers) {
                setBlindly(CLIENT_INFO, asGiven);
                return;
            }
            Properties all = SessionProperty.copy(
                    (Properties) (current != null ? current : session.applied.baseline(CLIENT_INFO)));
            all.setProperty(name, value);
            set(CLIENT_INFO, all, asGiven);
        } catch (SQLException e) {
            throw Errors.asClientInfoError(e);
        }
    }

    /** Drivers disagree on whether this replaces the client info or adds to it, so the pool cannot predict the outcome. */
    @Override
    public final void setClientInfo(@Nullable Properties properties) throws SQLClientInfoException {
        try {
            setBlindly(CLIENT_INFO, raw -> raw.setClientInfo(properties));
        } catch (SQLException e) {
            throw Errors.asClientInfoError(e);
        }
    }

    /** Has the next borrower's value sent, for a setting that this one is about to change through a statement. */
    final void expectChange(SessionProperty property) throws SQLException {
        call(() -> {
            nowHas(wanted.with(property, BorrowerSettings.UNKNOWN));
            return true;
        });
    }

    /** Whether a setting can be sent later without any open transaction, statement or LOB noticing the delay. */
    private boolean isQuiet() {
        return !session.isInTransaction()
                && !session.isUntracked()
                && !session.hasGivenOutValue()
                && !hasOpenChildren()
                && !callsAreWork();
    }

    private boolean joinsTransaction(SessionProperty property) {
        return property.isName() && !wanted.autoCommit && session.applied.namesJoinTransactions();
    }

    private boolean callsAreWork() {
        return !wanted.autoCommit && session.dialect.settingsBeginTransactions();
    }

    @Override
    public final @Nullable Object setting(SessionProperty property) throws SQLException {
        requireOn();
        AppliedSettings applied = session.applied;
        Object change = wanted.get(property);
        boolean joins = (property == SCHEMA || !applied.defers) && joinsTransaction(property);
        // A transaction may have its own values of the server's settings, or have failed and refuse the question.
        boolean predictable = applied.defers
                && !session.isUntracked()
                && !joins
                && !callsAreWork()
                && !(property.isServerSide() && session.isInTransaction());
        if (predictable && change == null && applied.hasBaseline(property)) {
            return applied.baseline(property);
        }
        boolean repeatable = predictable && change != null && !property.isName();
        Object known = repeatable && change != null ? applied.readBack(property, change) : null;
        if (known != null) {
            return known;
        }
        Object read = call(() -> {
                    if (joins) {
                        session.beganWork();
                    }
                    return Optional.ofNullable(property.read(session.raw));
                })
                .orElse(null);
        if (repeatable && change != null) {
            applied.readBack(property, change, read);
        }
        return read;
    }

    @Override
    public final void choose(SessionProperty property, @Nullable Object value) throws SQLException {
        requireOn();
        if (value != null && defer(property, value)) {
            return;
        }
        set(property, value, raw -> property.write(raw, value));
    }

    private void set(SessionProperty property, @Nullable Object value, DriverCall send) throws SQLException {
        if (value == null || session.isUntracked() || joinsTransaction(property)) {
            setBlindly(property, send);
        } else if (!defer(property, value)) {
            call(() -> {
                sendNow(property, send);
                session.applied.accepted(property, value);
                nowHas(wanted.with(property, session.applied.asChange(property, value)));
                return value;
            });
        }
    }

    private boolean defer(SessionProperty property, Object value) {
        if (!session.applied.defers || !isQuiet() || joinsTransaction(property)) {
            return false;
        }
        Object change = session.applied.asChange(property, value);
        // A driver that has a getter may still lack the setter, except for those that every driver must have.
        boolean certain = change == null && (property == READ_ONLY || property == ISOLATION);
        if (!certain && !session.applied.hasAccepted(property, value)) {
            return false;
        }
        wanted = wanted.with(property, change);
        return true;
    }

    /** For a change whose outcome we cannot predict, or that a rollback may undo. The next borrower's value is sent. */
    private void setBlindly(SessionProperty property, DriverCall send) throws SQLException {
        call(() -> {
            if (joinsTransaction(property)) {
                session.beganWork();
            }
            // After session-changing SQL the value may be the borrower's. With no baseline, the connection is replaced.
            if (property == CLIENT_INFO && !session.isChanged()) {
                session.applied.beforeClientInfoChanges();
            }
            sendNow(property, send);
            if (!session.isUntracked()) {
                loseTrack(false);
            }
            nowHas(wanted.with(property, BorrowerSettings.UNKNOWN));
            return true;
        });
    }

    /** Firebird's driver, for one, keeps an isolation level that it has refused. */
    private void sendNow(SessionProperty property, DriverCall send) throws SQLException {
        try {
            send.run(session.raw);
        } catch (SQLException | RuntimeException e) {
            // Reading client info may begin a transaction.
            if (property != CLIENT_INFO && session.applied.hasStrayed(property)) {
                nowHas(wanted.with(property, BorrowerSettings.UNKNOWN));
            }
            throw e;
        }
    }

    private void nowHas(BorrowerSettings settings) {
        wanted = settings;
        session.applied.current = settings;
    }

    /** Sends the pending settings, and makes a call that on most drivers begins no transaction. */
    @Override
    public final <R extends @Nullable Object> R call(SqlCall<R> call) throws SQLException {
        ready();
        return counted(() -> {
            if (callsAreWork()) {
                session.beganWork();
            }
            return call.run();
        });
    }
}
