package dev.cistern.testkit.stub;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.CommonDataSource;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** The data sources of a stub database. Each is of one kind only, so a pool cannot take the other route. */
abstract class StubSource implements CommonDataSource {
    final StubDatabase database;
    private volatile @Nullable PrintWriter logWriter;
    private volatile int loginTimeout;

    StubSource(StubDatabase database) {
        this.database = database;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public int getLoginTimeout() {
        return loginTimeout;
    }

    @Override
    public void setLoginTimeout(int seconds) {
        loginTimeout = seconds;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    private static Properties login(@Nullable String user, @Nullable String password) {
        var properties = new Properties();
        if (user != null) properties.setProperty("user", user);
        if (password != null) properties.setProperty("password", password);
        return properties;
    }

    static final class Plain extends StubSource implements DataSource {
        Plain(StubDatabase database) {
            super(database);
        }

        @Override
        public @Nullable Connection getConnection() throws SQLException {
            return getConnection(null, null);
        }

        @Override
        public @Nullable Connection getConnection(@Nullable String user, @Nullable String password)
                throws SQLException {
            return database.connect(login(user, password), Connection.class, StubConnection::connection);
        }

        @Override
        public <T> T unwrap(Class<T> type) throws SQLException {
            if (!isWrapperFor(type)) throw new SQLException("Not a wrapper for " + type.getName());
            return type.cast(type.isInstance(this) ? this : database);
        }

        @Override
        public boolean isWrapperFor(Class<?> type) {
            return type.isInstance(this) || type.isInstance(database);
        }
    }

    static final class Pooled extends StubSource implements ConnectionPoolDataSource {
        Pooled(StubDatabase database) {
            super(database);
        }

        @Override
        public @Nullable PooledConnection getPooledConnection() throws SQLException {
            return getPooledConnection(null, null);
        }

        @Override
        public @Nullable PooledConnection getPooledConnection(@Nullable String user, @Nullable String password)
                throws SQLException {
            return database.connect(login(user, password), PooledConnection.class, connection ->
                    (PooledConnection) new PooledConnectionStub(connection, PooledConnection.class).proxy());
        }
    }

    static final class Xa extends StubSource implements XADataSource {
        Xa(StubDatabase database) {
            super(database);
        }

        @Override
        public @Nullable XAConnection getXAConnection() throws SQLException {
            return getXAConnection(null, null);
        }

        @Override
        public @Nullable XAConnection getXAConnection(@Nullable String user, @Nullable String password)
                throws SQLException {
            return database.connect(login(user, password), XAConnection.class, connection ->
                    (XAConnection) new PooledConnectionStub(connection, XAConnection.class).proxy());
        }
    }
}
