package dev.cistern.internal.dialect;

import dev.cistern.internal.sql.SqlTexts;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Dialect} that finds out about a proxy in front of the server, and adapts to it. */
public interface ProxyRules {
    /** Whether a new connection has logged in to a proxy, and not to the server itself. A relay of bytes is no proxy. */
    default boolean isBehindProxy(Connection raw, ConnectionOrigin origin) throws SQLException {
        return false;
    }

    /** Leaves a harmless mark in the server's session, or removes it if it is null. It is needed only behind a proxy. */
    default void markSession(Connection raw, @Nullable String mark) throws SQLException {}

    /** The mark in whichever server session takes this call. */
    default @Nullable String sessionMark(Connection raw) throws SQLException {
        return null;
    }

    /** Whether a connect with this frame on its stack has logged in, and is running the driver's own first queries. */
    default boolean followsLogin(StackTraceElement frame) {
        return false;
    }

    /**
     * Wraps a new connection whose transactions may each run in another server session.
     *
     * @param options the URL and the names of the driver properties, which show what the user has chosen
     */
    default Connection sharingSessions(Connection raw, SqlTexts texts, String options) throws SQLException {
        throw new SQLException("Bad setting proxyPooling='transaction': it is for PostgreSQL only", "0A000");
    }
}
