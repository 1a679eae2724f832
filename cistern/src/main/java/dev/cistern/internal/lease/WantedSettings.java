package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.jdbc.SessionProperty;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The settings that a movable handle has made, to be made again on each connection that it takes. */
final class WantedSettings {
    /** A driver's statement may go on with the values of these under which it was made. */
    private static final List<SessionProperty> CAPTURED =
            List.of(SessionProperty.CATALOG, SessionProperty.SCHEMA, SessionProperty.HOLDABILITY);

    @Nullable
    Boolean autoCommit;

    /** Replaced and never changed, so that statements and branches can keep it as it was. */
    Map<SessionProperty, Object> values = Map.of();

    private Map<String, String> clientInfo = Map.of();

    static Map<SessionProperty, Object> copy(@Nullable Map<SessionProperty, Object> settings) {
        Map<SessionProperty, Object> copy = new EnumMap<>(SessionProperty.class);
        if (settings != null && !settings.isEmpty()) {
            copy.putAll(settings);
        }
        return copy;
    }

    static Map<SessionProperty, Object> with(
            @Nullable Map<SessionProperty, Object> settings, SessionProperty property, Object value) {
        Map<SessionProperty, Object> changed = copy(settings);
        changed.put(property, value);
        return changed;
    }

    void put(SessionProperty property, Object value) {
        values = with(values, property, value);
    }

    void putClientInfo(String name, String value) {
        if (clientInfo.isEmpty()) {
            clientInfo = new LinkedHashMap<>();
        }
        clientInfo.put(name, value);
    }

    /** The connection's own handle defers them, so most of this costs no round trip. */
    void applyTo(Connection connection) throws SQLException {
        if (!values.isEmpty() || !clientInfo.isEmpty()) {
            boolean byDefault = connection.getAutoCommit();
            // Outside any transaction, where they were made the first time.
            connection.setAutoCommit(true);
            for (Map.Entry<SessionProperty, Object> value : values.entrySet()) {
                value.getKey().write(connection, value.getValue());
            }
            for (Map.Entry<String, String> entry : clientInfo.entrySet()) {
                connection.setClientInfo(entry.getKey(), entry.getValue());
            }
            connection.setAutoCommit(autoCommit != null ? autoCommit : byDefault);
        } else if (autoCommit != null) {
            connection.setAutoCommit(autoCommit);
        }
    }

    /** Has the driver make a statement under the settings that the handle had when its borrower made it. */
    Statement makeAsOf(Map<SessionProperty, Object> then, Recipe recipe, Physical physical) throws SQLException {
        List<SessionProperty> changed = CAPTURED.stream()
                .filter(property -> !Objects.equals(then.get(property), values.get(property))
                        // A name that a rollback can undo is the server's, which reads it at each execution.
                        && !(property.isName() && physical.namesJoinTransactions())
                        && (then.containsKey(property) || physical.hasDefault(property)))
                .toList();
        try {
            send(changed, then, physical);
            return recipe.makeOn(physical.connection());
        } finally {
            boolean restored = false;
            try {
                send(changed, values, physical);
                restored = true;
            } finally {
                if (!restored) {
                    physical.abort();
                }
            }
        }
    }

    private static void send(List<SessionProperty> properties, Map<SessionProperty, Object> from, Physical physical)
            throws SQLException {
        for (SessionProperty property : properties) {
            Object value = from.get(property);
            if (value == null) {
                physical.restore(property);
            } else {
                property.write(physical.connection(), value);
            }
        }
    }
}
