package dev.cistern.hibernate;

import dev.cistern.CisternDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.HibernateException;
import org.hibernate.engine.jdbc.connections.spi.ConnectionProvider;
import org.hibernate.service.UnknownUnwrapTypeException;
import org.hibernate.service.spi.Configurable;
import org.hibernate.service.spi.Stoppable;
import org.jspecify.annotations.Nullable;

/**
 * The value for {@code hibernate.connection.provider_class}. It starts a pool from the standard connection properties
 * and {@code hibernate.cistern.*}, and closes it with the session factory.
 */
public final class CisternConnectionProvider implements ConnectionProvider, Configurable, Stoppable {
    private static final long serialVersionUID = 1;

    private transient volatile @Nullable CisternDataSource pool;

    public CisternConnectionProvider() {}

    @Override
    public void configure(Map<String, Object> configuration) {
        try {
            pool = HibernateSettings.poolFrom(configuration, CisternConnectionProvider::isPresent);
            pool().start();
        } catch (IllegalArgumentException | SQLException e) {
            stop();
            throw new HibernateException(String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        return pool().getConnection();
    }

    @Override
    public void closeConnection(Connection connection) throws SQLException {
        connection.close();
    }

    /** Two borrows in one transaction do not share a connection. */
    @Override
    public boolean supportsAggressiveRelease() {
        return false;
    }

    @Override
    public boolean isUnwrappableAs(Class<?> type) {
        return type.isInstance(this) || type.isAssignableFrom(CisternDataSource.class);
    }

    /** Gives this provider or its {@link CisternDataSource}. */
    @Override
    public <T> T unwrap(Class<T> type) {
        if (!isUnwrappableAs(type)) {
            throw new UnknownUnwrapTypeException(type);
        }
        return type.cast(type.isInstance(this) ? this : pool());
    }

    @Override
    public void stop() {
        CisternDataSource started = pool;
        if (started != null) {
            started.close();
        }
    }

    /** Hibernate finds its integrations through its own class loader and the application's. */
    private static boolean isPresent(String className) {
        String file = className.replace('.', '/') + ".class";
        return Stream.of(
                        ConnectionProvider.class.getClassLoader(),
                        Thread.currentThread().getContextClassLoader())
                .anyMatch(loader -> loader != null && loader.getResource(file) != null);
    }

    private CisternDataSource pool() {
        CisternDataSource started = pool;
        if (started == null) {
            throw new IllegalStateException("Hibernate has not configured this provider");
        }
        return started;
    }
}
