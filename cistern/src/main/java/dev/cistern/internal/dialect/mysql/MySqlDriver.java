package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.dialect.DriverApi;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The way to send the protocol's reset command, and nothing else, through MariaDB's or MySQL's driver. */
sealed interface MySqlDriver {
    /** A connection with such a URL has a session on each of several servers, and a reset would reach one. */
    Pattern SEVERAL_SESSIONS = Pattern.compile("jdbc:[^/]*(replication|loadbalance)");

    void sendReset() throws SQLException;

    /** The driver's {@code sessionVariables} option, or an empty string. */
    String sessionVariables();

    /** Null if the driver sends no reset, or would not work as before after one. */
    static @Nullable MySqlDriver ifItCanReset(Connection raw) throws SQLException {
        DatabaseMetaData about = raw.getMetaData();
        if (SEVERAL_SESSIONS.matcher(String.valueOf(about.getURL())).lookingAt()) {
            return null;
        }
        Object mariadb = DriverApi.as(raw, MySqlDialect.MARIADB_CONNECTION);
        Object options = DriverApi.call(mariadb, "getContext", "getConf");
        if (mariadb != null && options != null) {
            boolean works = Boolean.TRUE.equals(DriverApi.call(options, "useResetConnection"))
                    && "MariaDB".equals(about.getDatabaseProductName())
                    && DriverApi.call(options, "initSql") == null;
            Object variables = DriverApi.call(options, "sessionVariables");
            return works ? new MariaDb(mariadb, variables instanceof String text ? text : "") : null;
        }
        Object mysql = DriverApi.as(raw, MySqlDialect.MYSQL_CONNECTION);
        if (mysql != null && DriverApi.call(mysql, "getPropertySet", "exposeAsProperties") instanceof Properties set) {
            // The driver would go on using statements that the server has dropped.
            boolean keepsStatements = isOn(set, "useServerPrepStmts") && isOn(set, "cachePrepStmts");
            return keepsStatements ? null : new MySql(mysql, set.getProperty("sessionVariables", ""));
        }
        return null;
    }

    static boolean isOn(Properties options, String name) {
        return options.getProperty(name, "").matches("(?i)true|yes");
    }

    record MariaDb(Object connection, String sessionVariables) implements MySqlDriver {
        @Override
        public void sendReset() throws SQLException {
            // Otherwise the driver would put back its own catalog, read-only flag and timeout over the pool's.
            DriverApi.require(connection, "getContext", "resetStateFlag");
            DriverApi.require(connection, "reset");
        }
    }

    record MySql(Object connection, String sessionVariables) implements MySqlDriver {
        /** The connection's own {@code resetServerState} adds a round trip for each thing that it sets up again. */
        @Override
        public void sendReset() throws SQLException {
            DriverApi.require(connection, "getSession", "resetSessionState");
        }
    }
}
