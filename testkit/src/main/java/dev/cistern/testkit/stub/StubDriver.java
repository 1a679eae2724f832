package dev.cistern.testkit.stub;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Connects {@code jdbc:stub:} URLs to their {@link StubDatabase}. */
public final class StubDriver implements Driver {
    static final String PREFIX = "jdbc:stub:";
    private static final Map<String, StubDatabase> DATABASES = new ConcurrentHashMap<>();

    static {
        try {
            DriverManager.registerDriver(new StubDriver());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public StubDriver() {}

    static void register(String url, StubDatabase database) {
        DATABASES.put(url, database);
    }

    static void unregister(String url) {
        DATABASES.remove(url);
    }

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        if (!acceptsURL(url)) return null;
        String name = url.split("[?;]", 2)[0];
        StubDatabase database = DATABASES.get(name);
        if (database == null) throw new SQLException("database \"" + name + "\" does not exist", "3D000");
        return database.connect(
                properties == null ? new Properties() : properties, Connection.class, StubConnection::connection);
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return 1;
    }

    @Override
    public int getMinorVersion() {
        return 0;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }
}
