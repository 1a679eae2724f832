package dev.cistern.internal.jdbc;

import static dev.cistern.internal.jdbc.SessionProperty.CATALOG;
import static dev.cistern.internal.jdbc.SessionProperty.CLIENT_INFO;
import static dev.cistern.internal.jdbc.SessionProperty.HOLDABILITY;
import static dev.cistern.internal.jdbc.SessionProperty.ISOLATION;
import static dev.cistern.internal.jdbc.SessionProperty.NETWORK_TIMEOUT;
import static dev.cistern.internal.jdbc.SessionProperty.READ_ONLY;
import static dev.cistern.internal.jdbc.SessionProperty.SCHEMA;
import static dev.cistern.internal.jdbc.SessionProperty.TYPE_MAP;

import dev.cistern.internal.engine.Slot;
import java.sql.Connection;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A connection handle's getters and setters. A setter only notes what is wanted, unless its timing could show: then it
 * goes to the driver at once, and fails or commits there as it would without a pool.
 */
public abstract class DeferringConnection extends Loan implements Connection {
    private interface DriverCall {
        void run(Connection raw) throws SQLException;
    }

    DeferringConnection(Session session, Slot<Session> slot, long stamp, SessionSettings wanted, Object token) {
        super(session, slot, stamp, wanted, token);
    }

    abstract boolean hasOpenChildren();

    @Override
    public final boolean getAutoCommit() throws SQLException {
        requireOn();
        return session.direct ? call(session.raw::getAutoCommit) : wanted.autoCommit;
    }

    @Override
    public final void setAutoCommit(boolean on) throws SQLException {
        requireOn();
        if (!session.direct && (on == wanted.autoCommit || (isQuiet() && session.state.hasAcceptedManualCommit))) {
            wanted = wanted.withAutoCommit(on);
            return;
        }
        call(() -> {
            session.raw.setAutoCommit(on);
            session.state.hasAcceptedManualCommit |= !on;
            session.working &= !on;
            nowHas(wanted.withAutoCommit(on));
            return on;
        });
    }

    @Override
    public final boolean isReadOnly() throws SQLException {
        return (Boolean) Objects.requireNonNull(get(READ_ONLY));
    }

    @Override
    public final void setReadOnly(boolean readOnly) throws SQLException {
        set(READ_ONLY, readOnly);
    }

    @Override
    public final int getTransactionIsolation() throws SQLException {
        return getInt(ISOLATION);
    }

    @Override
    public final void setTransactionIsolation(int level) throws SQLException {
        set(ISOLATION, level);
    }

    @Override
    public final int getHoldability() throws SQLException {
        return getInt(HOLDABILITY);
    }

    @Override
    public final void setHoldability(int holdability) throws SQLException {
        set(HOLDABILITY, holdability);
    }

    @Override
    public final int getNetworkTimeout() throws SQLException {
        return getInt(NETWORK_TIMEOUT);
    }

    @Override
    public final void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
        if (executor == null) {
            // Some drivers mind, and some do not.
            setBlindly(NETWORK_TIMEOUT, raw -> raw.setNetworkTimeout(null, millis));
        } else {
            set(NETWORK_TIMEOUT, millis);
        }
    }

    @Override
    public final @Nullable String getCatalog() throws SQLException {
        return (String) get(CATALOG);
    }

    @Override
    public final void setCatalog(@Nullable String catalog) throws SQLException {
        set(CATALOG, catalog);
    }

    @Override
    public final @Nullable String getSchema() throws SQLException {
        return (String) get(SCHEMA);
    }

    @Override
    public final void setSchema(@Nullable String schema) throws SQLException {
        set(SCHEMA, schema);
    }

    @Override
    public final @Nullable Map<String, Class<?>> getTypeMap() throws SQLException {
        return SessionProperty.copyTypeMap(get(TYPE_MAP));
    }

    @Override
    public final void setTypeMap(@Nullable Map<String, Class<?>> map) throws SQLException {
        set(TYPE_MAP, SessionProperty.copyTypeMap(map));
    }

    @Override
    public final Properties getClientInfo() throws SQLException {
        return SessionProperty.copy((Properties) get(CLIENT_INFO));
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
            if (name == null || value == null || current == SessionSettings.UNKNOWN || !session.state.defers) {
                setBlindly(CLIENT_INFO, asGiven);
                return;
            }
            Properties all = SessionProperty.copy(
                    (Properties) (current != null ? current : session.state.baseline(CLIENT_INFO)));
            all.setProperty(name, value);
            set(CLIENT_INFO, all, asGiven);
        } catch (SQLException e) {
            throw Errors.asClientInfoError(e);
        }
    }

    /** Drivers disagree on whether this replaces or adds, so the outcome is theirs to know. */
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
            nowHas(wanted.with(property, SessionSettings.UNKNOWN));
            return true;
        });
    }

    /** Whether nothing that is under way could notice a setting arriving late. */
    private boolean isQuiet() {
        return !session.working && !session.direct && !session.escaped && !hasOpenChildren() && !callsAreWork();
    }

    private boolean joinsTransaction(SessionProperty property) {
        return property.isName() && !wanted.autoCommit && session.state.namesJoinTransactions();
    }

    private boolean callsAreWork() {
        return !wanted.autoCommit && session.dialect.settingsBeginTransactions();
    }

    private int getInt(SessionProperty property) throws SQLException {
        return (Integer) Objects.requireNonNull(get(property));
    }

    private @Nullable Object get(SessionProperty property) throws SQLException {
        requireOn();
        SessionState state = session.state;
        Object change = wanted.get(property);
        boolean joins = (property == SCHEMA || !state.defers) && joinsTransaction(property);
        // A transaction may have its own values of the server's settings, or have failed and refuse the question.
        boolean predictable = state.defers
                && !session.direct
                && !joins
                && !callsAreWork()
                && !(property.isServerSide() && session.working);
        if (predictable && change == null && state.hasBaseline(property)) {
            return state.baseline(property);
        }
        boolean repeatable = predictable && change != null && !property.isName();
        Object known = repeatable && change != null ? state.readBack(property, change) : null;
        if (known != null) {
            return known;
        }
        Object read = call(() -> {
                    session.working |= joins;
                    return Optional.ofNullable(property.read(session.raw));
                })
                .orElse(null);
        if (repeatable && change != null) {
            state.readBack(property, change, read);
        }
        return read;
    }

    private void set(SessionProperty property, @Nullable Object value) throws SQLException {
        requireOn();
        if (value != null && defer(property, value)) {
            return;
        }
        set(property, value, raw -> property.write(raw, value));
    }

    private void set(SessionProperty property, @Nullable Object value, DriverCall send) throws SQLException {
        if (value == null || session.direct || joinsTransaction(property)) {
            setBlindly(property, send);
        } else if (!defer(property, value)) {
            call(() -> {
                sendNow(property, send);
                session.state.accepted(property, value);
                nowHas(wanted.with(property, session.state.asChange(property, value)));
                return value;
            });
        }
    }

    private boolean defer(SessionProperty property, Object value) {
        if (!session.state.defers || !isQuiet() || joinsTransaction(property)) {
            return false;
        }
        Object change = session.state.asChange(property, value);
        // A driver that has a getter may still lack the setter, except for those that every driver must have.
        boolean certain = change == null && (property == READ_ONLY || property == ISOLATION);
        if (!certain && !session.state.hasAccepted(property, value)) {
            return false;
        }
        wanted = wanted.with(property, change);
        return true;
    }

    /** For a change whose outcome we cannot predict, or that a rollback may undo. The next borrower's value is sent. */
    private void setBlindly(SessionProperty property, DriverCall send) throws SQLException {
        call(() -> {
            session.working |= joinsTransaction(property);
            // After session-changing SQL the value may be the borrower's. With no baseline, the connection is replaced.
            if (property == CLIENT_INFO && !session.changed) {
                session.state.beforeClientInfoChanges();
            }
            sendNow(property, send);
            loseTrack(false);
            nowHas(wanted.with(property, SessionSettings.UNKNOWN));
            return true;
        });
    }

    /** Firebird's driver, for one, keeps an isolation level that it has refused. */
    private void sendNow(SessionProperty property, DriverCall send) throws SQLException {
        try {
            send.run(session.raw);
        } catch (SQLException | RuntimeException e) {
            // Reading client info may begin a transaction.
            if (property != CLIENT_INFO && session.state.hasStrayed(property)) {
                nowHas(wanted.with(property, SessionSettings.UNKNOWN));
            }
            throw e;
        }
    }

    private void nowHas(SessionSettings settings) {
        wanted = settings;
        session.state.has = settings;
    }

    /** Sends what is pending, and makes a call that for most drivers is no work of the transaction's. */
    final <R extends @Nullable Object> R call(SqlCall<R> call) throws SQLException {
        ready();
        enterAsIs(true);
        Throwable failure = null;
        try {
            session.working |= callsAreWork();
            return call.run();
        } catch (SQLException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            exit(failure);
        }
    }
}
