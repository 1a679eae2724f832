package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import dev.cistern.ReadFrom;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DatabaseDriver;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.util.StringUtils;

/**
 * Where Boot says that the database is.
 *
 * @param url asked only if needed, since it fails when there is neither a URL nor an embedded database
 */
record ConnectionDetails(
        Supplier<String> url,
        @Nullable String username,
        @Nullable String password,
        @Nullable String driverClassName) {

    /** Supplies what the pool's own settings leave open. */
    void fillIn(CisternDataSource pool) {
        if (pool.getDataSource() == null) {
            if (pool.getUrl() == null && pool.getHosts() == null) {
                pool.setUrl(url.get());
            }
            if (pool.getDriverClassName() == null) {
                pool.setDriverClassName(driverClassName);
            }
        }
        if (pool.getCredentialsProvider() == null) {
            boolean embedded = isEmbedded(pool.getUrl());
            if (pool.getUsername() == null) {
                pool.setUsername(embedded && !StringUtils.hasText(username) ? "sa" : username);
            }
            if (pool.getPassword() == null) {
                pool.setPassword(embedded && password == null ? "" : password);
            }
        }
    }

    /** Replaces whatever the pool's settings say about the database and the login. */
    void impose(CisternDataSource pool) {
        pool.setDataSource(null);
        pool.setCredentialsProvider(null);
        pool.setHosts(null);
        pool.setReadFrom(ReadFrom.PRIMARY);
        pool.setMaxReplicaLag(Duration.ZERO);
        pool.setUrl(url.get());
        pool.setUsername(username);
        pool.setPassword(password);
        pool.setDriverClassName(driverClassName);
    }

    private static boolean isEmbedded(@Nullable String url) {
        if (url == null) {
            return false;
        }
        String driver = DatabaseDriver.fromJdbcUrl(url).getDriverClassName();
        return driver != null && EmbeddedDatabaseConnection.isEmbedded(driver, url);
    }
}
