package dev.cistern.internal.handle;

import dev.cistern.internal.session.SessionProperty;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The getters and setters that both kinds of handle treat as one {@link SessionProperty} among others. */
public interface SettingAccessors extends Connection {
    @Nullable
    Object setting(SessionProperty property) throws SQLException;

    void choose(SessionProperty property, @Nullable Object value) throws SQLException;

    @Override
    default boolean isReadOnly() throws SQLException {
        return (Boolean) Objects.requireNonNull(setting(SessionProperty.READ_ONLY));
    }

    @Override
    default void setReadOnly(boolean value) throws SQLException {
        choose(SessionProperty.READ_ONLY, value);
    }

    @Override
    default int getTransactionIsolation() throws SQLException {
        return (Integer) Objects.requireNonNull(setting(SessionProperty.ISOLATION));
    }

    @Override
    default void setTransactionIsolation(int value) throws SQLException {
        choose(SessionProperty.ISOLATION, value);
    }

    @Override
    default int getHoldability() throws SQLException {
        return (Integer) Objects.requireNonNull(setting(SessionProperty.HOLDABILITY));
    }

    @Override
    default void setHoldability(int value) throws SQLException {
        choose(SessionProperty.HOLDABILITY, value);
    }

    @Override
    default int getNetworkTimeout() throws SQLException {
        return (Integer) Objects.requireNonNull(setting(SessionProperty.NETWORK_TIMEOUT));
    }

    @Override
    default @Nullable String getCatalog() throws SQLException {
        return (String) setting(SessionProperty.CATALOG);
    }

    @Override
    default void setCatalog(@Nullable String value) throws SQLException {
        choose(SessionProperty.CATALOG, value);
    }

    @Override
    default @Nullable String getSchema() throws SQLException {
        return (String) setting(SessionProperty.SCHEMA);
    }

    @Override
    default void setSchema(@Nullable String value) throws SQLException {
        choose(SessionProperty.SCHEMA, value);
    }

    @Override
    default @Nullable Map<String, Class<?>> getTypeMap() throws SQLException {
        return SessionProperty.copyTypeMap(setting(SessionProperty.TYPE_MAP));
    }

    @Override
    default void setTypeMap(@Nullable Map<String, Class<?>> value) throws SQLException {
        choose(SessionProperty.TYPE_MAP, SessionProperty.copyTypeMap(value));
    }
}
