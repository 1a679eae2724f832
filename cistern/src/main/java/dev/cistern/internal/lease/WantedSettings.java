package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.SessionProperty;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings that a movable handle has made, to be made again on each connection that it takes. */
final class WantedSettings {
    @Nullable
    Boolean autoCommit;

    final Map<SessionProperty, Object> values = new EnumMap<>(SessionProperty.class);
    final Map<String, String> clientInfo = new LinkedHashMap<>(0);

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
}
