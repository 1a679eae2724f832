package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;

/** The server's number for a session. Zero stands for one that is not known. */
final class ServerProcess {
    private ServerProcess() {}

    /** It costs a round trip only behind a proxy, which tells the driver a number of its own. */
    static long of(Connection raw, Dialect dialect, boolean proxied) throws SQLException {
        Long number = proxied
                ? OptionalCalls.ask(raw, dialect, () -> asked(raw, dialect))
                : OptionalCalls.ask(raw, dialect, () -> dialect.toldProcess(raw));
        return number == null ? 0 : number;
    }

    /** Throws if a proxy has made the numbers up, since they would then put the blame on the wrong sessions. */
    static void requireTrue(Connection raw, Dialect dialect, boolean proxied) throws SQLException {
        if (of(raw, dialect, proxied) != asked(raw, dialect)) {
            throw new SQLException("A proxy hides the server's numbers for its sessions", "0A000");
        }
    }

    private static long asked(Connection raw, Dialect dialect) throws SQLException {
        String query = dialect.processQuery();
        String number = query == null ? null : Dialect.selectText(raw, query);
        return number == null ? 0 : Long.parseUnsignedLong(number);
    }
}
