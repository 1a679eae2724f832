package dev.cistern.internal.session;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The JDBC settings of a connection other than auto-commit, in the order in which they are sent. */
public enum SessionProperty {
    NETWORK_TIMEOUT,
    /** Only where the driver keeps one for all of a connection's statements. */
    QUERY_TIMEOUT,
    CATALOG,
    SCHEMA,
    CLIENT_INFO,
    ISOLATION,
    READ_ONLY,
    HOLDABILITY,
    TYPE_MAP;

    @SuppressWarnings("MutablePublicArray")
    static final SessionProperty[] ALL = values();

    /** Whether it is a name held by the server, which SQL can change and a rollback may change back. */
    public boolean isName() {
        return this == CATALOG || this == SCHEMA || this == CLIENT_INFO;
    }

    public boolean isServerSide() {
        return isName() || this == ISOLATION;
    }

    /** Maps are copied, since some drivers hand out their own. */
    public @Nullable Object read(Connection raw) throws SQLException {
        return switch (this) {
            case NETWORK_TIMEOUT -> raw.getNetworkTimeout();
            case QUERY_TIMEOUT -> {
                try (Statement statement = raw.createStatement()) {
                    yield statement.getQueryTimeout();
                }
            }
            case CATALOG -> raw.getCatalog();
            case SCHEMA -> raw.getSchema();
            case CLIENT_INFO -> copy(raw.getClientInfo());
            case ISOLATION -> raw.getTransactionIsolation();
            case READ_ONLY -> raw.isReadOnly();
            case HOLDABILITY -> raw.getHoldability();
            case TYPE_MAP -> copyTypeMap(raw.getTypeMap());
        };
    }

    @SuppressWarnings("NullAway") // Only the names can be null.
    public void write(Connection raw, @Nullable Object value) throws SQLException {
        switch (this) {
            // MySQL's driver sets the timeout through the executor, so any other would race with the next call.
            case NETWORK_TIMEOUT -> raw.setNetworkTimeout(Runnable::run, (Integer) value);
            case QUERY_TIMEOUT -> {
                try (Statement statement = raw.createStatement()) {
                    statement.setQueryTimeout((Integer) value);
                    // H2 would otherwise fetch it with a query inside the borrower's transaction.
                    statement.getQueryTimeout();
                }
            }
            case CATALOG -> raw.setCatalog((String) value);
            case SCHEMA -> raw.setSchema((String) value);
            case CLIENT_INFO -> writeClientInfo(raw, copy((Properties) value));
            case ISOLATION -> raw.setTransactionIsolation((Integer) value);
            case READ_ONLY -> raw.setReadOnly((Boolean) value);
            case HOLDABILITY -> raw.setHoldability((Integer) value);
            case TYPE_MAP -> raw.setTypeMap(copyTypeMap(value));
        }
    }

    public static Properties copy(@Nullable Properties properties) {
        Properties copy = new Properties();
        if (properties != null) {
            copy.putAll(properties);
        }
        return copy;
    }

    @SuppressWarnings("unchecked")
    public static @Nullable Map<String, Class<?>> copyTypeMap(@Nullable Object map) {
        return map == null ? null : new HashMap<>((Map<String, Class<?>>) map);
    }

    private static void writeClientInfo(Connection raw, Properties wanted) throws SQLException {
        raw.setClientInfo(wanted);
        // MariaDB's driver only ever adds entries, but the map that it gives out is its own.
        Properties kept = raw.getClientInfo();
        if (kept != null) {
            kept.keySet().retainAll(wanted.keySet());
        }
    }
}
