package dev.cistern.jta;

import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.MySqlServer;
import dev.cistern.testkit.server.PostgresServer;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.XADataSource;

/** The real drivers. pgjdbc rewrote its XA support in 42.7.13, so an older one is loaded beside the current. */
enum XaDriver {
    POSTGRES,
    OLD_POSTGRES,
    MARIADB,
    MYSQL;

    private static final ClassLoader OLD = oldDriver();

    DatabaseServer server() {
        return switch (this) {
            case POSTGRES, OLD_POSTGRES -> PostgresServer.shared();
            case MARIADB -> MariaDbServer.shared();
            case MYSQL -> MySqlServer.shared();
        };
    }

    boolean isMySqlFamily() {
        return this == MARIADB || this == MYSQL;
    }

    XADataSource source() throws ReflectiveOperationException {
        return source(server().url(), server().user(), server().password());
    }

    XADataSource source(String url, String user, String password) throws ReflectiveOperationException {
        Class<?> type = Class.forName(
                switch (this) {
                    case POSTGRES, OLD_POSTGRES -> "org.postgresql.xa.PGXADataSource";
                    case MARIADB -> "org.mariadb.jdbc.MariaDbDataSource";
                    case MYSQL -> "com.mysql.cj.jdbc.MysqlXADataSource";
                },
                true,
                this == OLD_POSTGRES ? OLD : XaDriver.class.getClassLoader());
        Object source = type.getConstructor().newInstance();
        type.getMethod("setUrl", String.class).invoke(source, url);
        type.getMethod("setUser", String.class).invoke(source, user);
        type.getMethod("setPassword", String.class).invoke(source, password);
        return (XADataSource) source;
    }

    List<String> inDoubt() {
        String sql = switch (this) {
            case POSTGRES, OLD_POSTGRES -> "select gid as data from pg_prepared_xacts";
            case MARIADB -> "XA RECOVER FORMAT='SQL'";
            case MYSQL -> "XA RECOVER CONVERT XID";
        };
        try (Connection admin = server().admin();
                Statement statement = admin.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<String> branches = new ArrayList<>();
            while (rows.next()) {
                branches.add(rows.getString("data"));
            }
            return branches;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    List<String> query(String sql) {
        try (Connection admin = server().admin()) {
            return UnderManager.column(admin, sql);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    void recreate(String table) throws SQLException {
        try (Connection connection = server().connect()) {
            UnderManager.run(connection, "drop table if exists " + table);
            UnderManager.run(connection, "create table " + table + " (id varchar(60) primary key)");
        }
    }

    private static ClassLoader oldDriver() {
        try {
            URL jar = Path.of("target", "old-pgjdbc.jar").toUri().toURL();
            return new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader());
        } catch (MalformedURLException e) {
            throw new AssertionError(e);
        }
    }
}
