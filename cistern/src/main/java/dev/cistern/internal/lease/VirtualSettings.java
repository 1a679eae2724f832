package dev.cistern.internal.lease;

import dev.cistern.PinReason;
import dev.cistern.internal.jdbc.Errors;
import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.jdbc.SessionProperty;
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
 * A movable handle's getters and setters. With no connection attached they use what the driver has said before, on any
 * connection, so that a framework's setting-up of a transaction neither queues nor decides where it runs.
 */
public abstract class VirtualSettings implements Connection {
    interface Call<R extends @Nullable Object> {
        R on(Physical physical) throws SQLException;
    }

    private static final String AUTO_COMMIT = "autoCommit";

    final Tenancy tenancy;

    VirtualSettings(Tenancy tenancy) {
        this.tenancy = tenancy;
    }

    @Override
    public final boolean getAutoCommit() throws SQLException {
        tenancy.requireOpen();
        if (tenancy.isInGlobalTransaction()) {
            return false;
        }
        Boolean chosen = tenancy.wanted.autoCommit;
        if (chosen != null && tenancy.attached() == null) {
            return chosen;
        }
        return (Boolean) Objects.requireNonNull(ask(
                AUTO_COMMIT,
                chosen,
                physical -> Optional.of(physical.connection().getAutoCommit())));
    }

    @Override
    public final void setAutoCommit(boolean on) throws SQLException {
        tenancy.requireOpen();
        if (tenancy.isInGlobalTransaction()) {
            if (on) {
                throw refusedInGlobalTransaction("setAutoCommit(true)");
            }
            return;
        }
        if (tenancy.attached() != null) {
            locally(physical -> {
                if (on && !physical.connection().getAutoCommit()) {
                    tenancy.guard.committing(physical);
                }
                physical.connection().setAutoCommit(on);
                return on;
            });
        }
        tenancy.wanted.autoCommit = on;
    }

    @Override
    public final boolean isReadOnly() throws SQLException {
        return (Boolean) Objects.requireNonNull(get(SessionProperty.READ_ONLY));
    }

    @Override
    public final void setReadOnly(boolean value) throws SQLException {
        set(SessionProperty.READ_ONLY, value);
    }

    @Override
    public final int getTransactionIsolation() throws SQLException {
        return (Integer) Objects.requireNonNull(get(SessionProperty.ISOLATION));
    }

    @Override
    public final void setTransactionIsolation(int value) throws SQLException {
        set(SessionProperty.ISOLATION, value);
    }

    @Override
    public final int getHoldability() throws SQLException {
        return (Integer) Objects.requireNonNull(get(SessionProperty.HOLDABILITY));
    }

    @Override
    public final void setHoldability(int value) throws SQLException {
        set(SessionProperty.HOLDABILITY, value);
    }

    @Override
    public final @Nullable String getCatalog() throws SQLException {
        return (String) get(SessionProperty.CATALOG);
    }

    @Override
    public final void setCatalog(@Nullable String value) throws SQLException {
        set(SessionProperty.CATALOG, value);
    }

    @Override
    public final @Nullable String getSchema() throws SQLException {
        return (String) get(SessionProperty.SCHEMA);
    }

    @Override
    public final void setSchema(@Nullable String value) throws SQLException {
        set(SessionProperty.SCHEMA, value);
    }

    @Override
    public final int getNetworkTimeout() throws SQLException {
        return (Integer) Objects.requireNonNull(get(SessionProperty.NETWORK_TIMEOUT));
    }

    @Override
    public final void setNetworkTimeout(@Nullable Executor executor, int millis) throws SQLException {
        if (executor == null) {
            // Some drivers mind, and some do not.
            locally(physical -> {
                physical.connection().setNetworkTimeout(null, millis);
                return true;
            });
        }
        set(SessionProperty.NETWORK_TIMEOUT, millis);
    }

    @Override
    public final @Nullable Map<String, Class<?>> getTypeMap() throws SQLException {
        return SessionProperty.copyTypeMap(get(SessionProperty.TYPE_MAP));
    }

    @Override
    public final void setTypeMap(@Nullable Map<String, Class<?>> map) throws SQLException {
        set(SessionProperty.TYPE_MAP, SessionProperty.copyTypeMap(map));
    }

    @Override
    public final Properties getClientInfo() throws SQLException {
        return locally(physical -> physical.connection().getClientInfo());
    }

    @Override
    public final @Nullable String getClientInfo(String name) throws SQLException {
        return locally(physical -> Optional.ofNullable(physical.connection().getClientInfo(name)))
                .orElse(null);
    }

    @Override
    public final void setClientInfo(@Nullable String name, @Nullable String value) throws SQLClientInfoException {
        changeClientInfo(physical -> {
            physical.connection().setClientInfo(name, value);
            if (name == null || value == null || mayBeRolledBack(physical, SessionProperty.CLIENT_INFO)) {
                tenancy.pin(PinReason.SETTING);
            } else {
                tenancy.wanted.putClientInfo(name, value);
                tenancy.settingMadeOn(physical);
            }
            return true;
        });
    }

    @Override
    public final void setClientInfo(@Nullable Properties properties) throws SQLClientInfoException {
        changeClientInfo(physical -> {
            physical.connection().setClientInfo(properties);
            tenancy.pin(PinReason.SETTING);
            return true;
        });
    }

    static SQLException refusedInGlobalTransaction(String call) {
        return new SQLException(call + " is not allowed inside a global transaction: its manager ends it", "2D000");
    }

    /** Makes a call on a connection without joining a global transaction. */
    final <R> R locally(Call<R> call) throws SQLException {
        Physical physical = tenancy.beginLocally();
        try {
            return tenancy.membership == null ? call.on(physical) : tenancy.membership.beforeJoining(physical, call);
        } finally {
            tenancy.end();
        }
    }

    private @Nullable Object get(SessionProperty property) throws SQLException {
        Object chosen = tenancy.wanted.values.get(property);
        // PostgreSQL's driver asks the server for the schema, which begins a transaction and takes its snapshot.
        boolean mayBegin = property == SessionProperty.SCHEMA && !tenancy.isInGlobalTransaction() && !getAutoCommit();
        Call<Optional<Object>> getter = physical -> Optional.ofNullable(property.read(physical.connection()));
        // A chosen name may have been dropped or created since anyone asked.
        return mayBegin || (chosen != null && property.isName())
                ? locally(getter).orElse(null)
                : ask(property, chosen, getter);
    }

    private @Nullable Object ask(Object setting, @Nullable Object chosen, Call<Optional<Object>> getter)
            throws SQLException {
        tenancy.requireOpen();
        boolean detached = tenancy.attached() == null;
        Leases.Question question = tenancy.question(false, setting, chosen);
        Optional<Object> known = detached ? tenancy.leases.answer(question) : null;
        if (known == null) {
            known = locally(getter);
            if (detached) {
                tenancy.leases.remember(question, known.orElse(null));
            }
        }
        return known.orElse(null);
    }

    private void set(SessionProperty property, @Nullable Object value) throws SQLException {
        tenancy.requireOpen();
        Leases.Question question = tenancy.question(true, property, value);
        boolean decidesHost = property == SessionProperty.READ_ONLY && tenancy.leases.routes;
        if (value != null
                && tenancy.attached() == null
                && (decidesHost || tenancy.leases.answer(question) != null)
                && (!property.isName() || getAutoCommit())) {
            tenancy.wanted.put(property, value);
            return;
        }
        locally(physical -> {
            if (value == null) {
                tenancy.dependents.bindLoose(physical);
            }
            property.write(physical.connection(), value);
            if (value == null || mayBeRolledBack(physical, property)) {
                tenancy.pin(PinReason.SETTING);
            } else {
                tenancy.wanted.put(property, value);
                Membership.changed(physical, property, value);
                tenancy.settingMadeOn(physical);
                tenancy.leases.remember(question, true);
            }
            return true;
        });
    }

    private static boolean mayBeRolledBack(Physical physical, SessionProperty property) throws SQLException {
        return property.isName()
                && physical.enlistment() == null
                && physical.namesJoinTransactions()
                && !physical.connection().getAutoCommit();
    }

    private void changeClientInfo(Call<Boolean> change) throws SQLClientInfoException {
        try {
            locally(change);
        } catch (SQLException e) {
            throw Errors.asClientInfoError(e);
        }
    }
}
