package dev.cistern.bench.driver;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Serves {@code jdbc:<class name>:<milliseconds that a connect takes>}. */
public class NoOpDriver implements Driver {

    private final String prefix = prefix(getClass());

    static {
        register(new NoOpDriver());
    }

    static void register(NoOpDriver driver) {
        try {
            DriverManager.registerDriver(driver);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String url(Class<? extends NoOpDriver> driver, Duration connectTime) {
        return prefix(driver) + connectTime.toMillis();
    }

    Connection newConnection() {
        return new NoOpConnection();
    }

    private static String prefix(Class<?> driver) {
        return "jdbc:" + driver.getSimpleName().toLowerCase(Locale.ROOT) + ":";
    }

    @Override
    public @Nullable Connection connect(String url, Properties info) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        try {
            // Unlike Thread.sleep, this does not yield when there is no time to wait.
            TimeUnit.MILLISECONDS.sleep(Long.parseLong(url.substring(prefix.length())));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("Interrupted while connecting", "08001", e);
        }
        return newConnection();
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(prefix);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) {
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
