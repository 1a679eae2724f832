package dev.cistern.internal.session;

import dev.cistern.Credentials;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.config.Values;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.LoginOptions;
import dev.cistern.internal.dialect.registry.Dialects;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.CommonDataSource;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.XADataSource;

/** Logs in, through a driver or a data source. It changes nothing that is shared, such as a login timeout. */
public sealed interface Connector {
    Link connect(Credentials credentials, int timeoutMillis) throws SQLException;

    /** The dialect that the URL or the class suggests, for use before there is a connection to ask. */
    Dialect dialect();

    /** The class of the driver or the data source. */
    Class<?> type();

    /** With {@code loginTimeout}, pgjdbc logs in on a thread of its own. A data source's setting cannot be overruled. */
    default Connector withoutLoginTimeout() {
        return this;
    }

    /** Throws IllegalArgumentException if there is no driver to be had */
    static Connector of(Settings settings, boolean forXa) {
        CommonDataSource source = settings.get(JdbcSettings.DATA_SOURCE);
        if (forXa && !(source instanceof XADataSource)) {
            throw new IllegalArgumentException("Bad setting dataSource: two-phase commit needs an XADataSource, not "
                    + (source == null ? "a url" : "a " + source.getClass().getName())
                    + ". A plain driver can take part through Jta.attachAsLastResource");
        }
        if (source == null) {
            String url = settings.require(JdbcSettings.URL);
            return new ByUrl(ByUrl.findDriver(settings, url), url, settings.driverProperties(), Dialects.named(url));
        }
        if (!(source instanceof DataSource
                || source instanceof ConnectionPoolDataSource
                || source instanceof XADataSource)) {
            throw new IllegalArgumentException(
                    "Bad setting dataSource: a " + source.getClass().getName()
                            + " is not a DataSource, a ConnectionPoolDataSource or an XADataSource");
        }
        return new BySource(source, Dialects.named(source.getClass().getName()), forXa);
    }

    /** Not a record, whose {@code toString} would show the URL. */
    final class ByUrl implements Connector {
        private final Driver driver;
        private final String url;
        private final Map<String, String> driverProperties;
        private final Dialect dialect;

        private ByUrl(Driver driver, String url, Map<String, String> driverProperties, Dialect dialect) {
            this.driver = driver;
            this.url = url;
            this.driverProperties = driverProperties;
            this.dialect = dialect;
        }

        @Override
        public Link connect(Credentials credentials, int timeoutMillis) throws SQLException {
            Properties properties = new Properties();
            properties.putAll(driverProperties);
            properties.putAll(credentials.driverProperties());
            if (credentials.username() != null) {
                properties.put("user", credentials.username());
            }
            if (credentials.password() != null) {
                properties.put("password", credentials.password());
            }
            boolean timeoutIsOurs = false;
            Map<String, String> fallbacks = new HashMap<>(dialect.connectDefaults());
            fallbacks.putAll(LoginOptions.timeouts(driver, url, properties, timeoutMillis));
            for (Map.Entry<String, String> fallback : fallbacks.entrySet()) {
                if (!isSetByUser(fallback.getKey(), properties)) {
                    properties.put(fallback.getKey(), fallback.getValue());
                    timeoutIsOurs |= fallback.getKey().equals(LoginOptions.SOCKET_TIMEOUT);
                }
            }
            Connection connection = driver.connect(url, properties);
            if (connection == null) {
                throw new SQLException(driver.getClass().getName() + " does not accept the URL", "42000");
            }
            return new Link(connection, null, timeoutIsOurs);
        }

        @Override
        public Dialect dialect() {
            return dialect;
        }

        @Override
        public Class<?> type() {
            return driver.getClass();
        }

        @Override
        public Connector withoutLoginTimeout() {
            Map<String, String> properties = new HashMap<>(driverProperties);
            properties.put("loginTimeout", "0");
            // The URL wins over the properties.
            return new ByUrl(driver, url.replaceAll("(?<=[?&]loginTimeout=)[^&]*", "0"), properties, dialect);
        }

        private boolean isSetByUser(String name, Properties properties) {
            return url.toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT) + "=")
                    || properties.stringPropertyNames().stream().anyMatch(name::equalsIgnoreCase);
        }

        private static Driver findDriver(Settings settings, String url) {
            String className = settings.get(JdbcSettings.DRIVER_CLASS_NAME);
            try {
                Driver driver = className == null
                        ? registeredDriver(url)
                        : Values.loadClass(className)
                                .asSubclass(Driver.class)
                                .getDeclaredConstructor()
                                .newInstance();
                if (!driver.acceptsURL(url)) {
                    throw new IllegalArgumentException(
                            "Bad setting url: the driver " + className + " does not accept this " + describe(url));
                }
                return driver;
            } catch (SQLException | ServiceConfigurationError e) {
                // The driver's error is not kept as the cause, because it may quote the URL with its password.
                throw new IllegalArgumentException("Bad setting url: no JDBC driver on the class path accepts this "
                        + describe(url) + ". Check its spelling, or add the driver's jar");
            } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
                throw new IllegalArgumentException(
                        "Bad setting driverClassName=" + Values.quote(String.valueOf(className))
                                + ": no such JDBC driver can be loaded (" + e + "). Check its spelling, or add its jar",
                        e);
            }
        }

        private static Driver registeredDriver(String url) throws SQLException {
            try {
                return DriverManager.getDriver(url);
            } catch (SQLException unknown) {
                // DriverManager does not show a container's libraries the drivers that an application brings.
                for (Driver driver : ServiceLoader.load(Driver.class)) {
                    if (driver.acceptsURL(url)) {
                        return driver;
                    }
                }
                throw unknown;
            }
        }

        /** Names a URL by its scheme alone, as the rest may hold a password. */
        private static String describe(String url) {
            Matcher scheme = Pattern.compile("jdbc:[\\w-]{1,40}:").matcher(url);
            return scheme.lookingAt() ? scheme.group() + " URL" : "URL, which should start like jdbc:postgresql:";
        }
    }

    /** A source that is also a plain {@code DataSource} is used as one, unless XA is needed. */
    final class BySource implements Connector {
        private final CommonDataSource source;
        private final Dialect dialect;

        private final boolean forXa;

        private BySource(CommonDataSource source, Dialect dialect, boolean forXa) {
            this.forXa = forXa;
            this.source = source;
            this.dialect = dialect;
        }

        @Override
        public Link connect(Credentials credentials, int timeoutMillis) throws SQLException {
            if (!credentials.driverProperties().isEmpty()) {
                throw new SQLException("Credentials with driver properties need a url, not a dataSource", "42000");
            }
            String user = credentials.username();
            String password = credentials.password();
            if (!forXa && source instanceof DataSource plain) {
                return new Link(
                        user == null ? plain.getConnection() : plain.getConnection(user, password), null, false);
            }
            if (!forXa && source instanceof ConnectionPoolDataSource pooled) {
                return Link.of(
                        user == null ? pooled.getPooledConnection() : pooled.getPooledConnection(user, password));
            }
            XADataSource xa = (XADataSource) source;
            return Link.of(user == null ? xa.getXAConnection() : xa.getXAConnection(user, password));
        }

        @Override
        public Dialect dialect() {
            return dialect;
        }

        @Override
        public Class<?> type() {
            return source.getClass();
        }
    }
}
