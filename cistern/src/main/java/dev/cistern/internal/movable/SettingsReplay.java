package dev.cistern.internal.movable;

import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.SessionProperty;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The settings that a movable handle has made, to be made again on each connection that it takes. */
final class SettingsReplay {
    /** A driver's statement may go on with the values of these under which it was made. */
    private static final List<SessionProperty> CAPTURED =
            List.of(SessionProperty.CATALOG, SessionProperty.SCHEMA, SessionProperty.HOLDABILITY);

    /** Its auto-commit mode counts only once the borrower has chosen one. */
    BorrowerSettings values = BorrowerSettings.baseline(true);

    private boolean choseAutoCommit;

    /** Null while the borrower leaves it to the pool. */
    @Nullable
    Boolean autoCommit() {
        return choseAutoCommit ? values.autoCommit : null;
    }

    void putAutoCommit(boolean on) {
        choseAutoCommit = true;
        values = values.withAutoCommit(on);
    }

    void put(SessionProperty property, Object value) {
        values = values.with(property, value);
    }

    void putClientInfo(String name, String value) {
        Properties all = SessionProperty.copy((Properties) values.get(SessionProperty.CLIENT_INFO));
        all.setProperty(name, value);
        put(SessionProperty.CLIENT_INFO, all);
    }

    /** The connection's own handle defers them, so most of this costs no round trip. */
    void applyTo(Connection connection) throws SQLException {
        if (values != BorrowerSettings.baseline(values.autoCommit)) {
            boolean byDefault = connection.getAutoCommit();
            // Outside any transaction, where they were made the first time.
            connection.setAutoCommit(true);
            for (SessionProperty property : SessionProperty.values()) {
                Object value = values.get(property);
                if (value instanceof Properties clientInfo) {
                    // One by one, since setting them together may drop the connection's others.
                    for (String name : clientInfo.stringPropertyNames()) {
                        connection.setClientInfo(name, clientInfo.getProperty(name));
                    }
                } else if (value != null) {
                    property.write(connection, value);
                }
            }
            connection.setAutoCommit(choseAutoCommit ? values.autoCommit : byDefault);
        } else if (choseAutoCommit) {
            connection.setAutoCommit(values.autoCommit);
        }
    }

    /** Has the driver make a statement under the settings that the handle had when its borrower made it. */
    Statement makeAsOf(BorrowerSettings then, StatementReplay replay, BorrowedSession physical) throws SQLException {
        List<SessionProperty> changed = CAPTURED.stream()
                .filter(property -> !Objects.equals(then.get(property), values.get(property))
                        // A name that a rollback can undo is the server's, which reads it at each execution.
                        && !(property.isName() && physical.namesJoinTransactions())
                        && (then.get(property) != null || physical.hasDefault(property)))
                .toList();
        try {
            send(changed, then, physical);
            return replay.makeOn(physical.connection());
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

    private static void send(List<SessionProperty> properties, BorrowerSettings from, BorrowedSession physical)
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
