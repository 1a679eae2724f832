package dev.cistern.internal.session;

import dev.cistern.Credentials;
import dev.cistern.CredentialsProvider;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.PoolTime;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.XAConnection;
import org.jspecify.annotations.Nullable;

/** Opens connections for XA recovery: outside the pool's queue and cap, and whether or not the pool is running. */
public final class RecoveryLogin {
    private RecoveryLogin() {}

    public static XAConnection open(Settings settings, @Nullable Credentials user) throws SQLException {
        Credentials credentials = user != null ? user : current(settings);
        int timeout = PoolTime.ceilMillis(PoolTime.nanos(settings.require(PoolSettings.CONNECT_TIMEOUT)));
        try {
            Connector connector = Connector.of(settings, true);
            Link link = connector.connect(credentials, timeout);
            try {
                // One silent server must not stop the manager's recovery of the others.
                OptionalCalls.setNetworkTimeout(link.connection(), connector.dialect(), timeout);
            } catch (SQLException | RuntimeException | Error e) {
                link.close();
                throw e;
            }
            return (XAConnection) Objects.requireNonNull(link.pooled());
        } catch (SQLException | RuntimeException e) {
            Throwable scrubbed = new Secrets(settings, credentials).scrub(e);
            throw scrubbed instanceof SQLException sql ? sql : new SQLException(scrubbed);
        }
    }

    private static Credentials current(Settings settings) throws SQLException {
        CredentialsProvider provider = settings.get(JdbcSettings.CREDENTIALS_PROVIDER);
        try {
            return provider == null ? SessionContext.credentialsIn(settings) : provider.fetch();
        } catch (Exception e) {
            throw new SQLException("The credentials provider failed", "28000", e);
        }
    }
}
