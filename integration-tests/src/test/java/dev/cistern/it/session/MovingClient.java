package dev.cistern.it.session;

import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.mysql.cj.jdbc.MysqlXADataSource;
import dev.cistern.CisternDataSource;
import dev.cistern.ConnectionHook;
import dev.cistern.LeaseMode;
import dev.cistern.jta.Jta;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.FirebirdServer;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.sql.XADataSource;
import org.firebirdsql.ds.FBXADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.hsqldb.jdbc.pool.JDBCXADataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;

/**
 * A pool of two movable connections, of which a rival always holds one. Whenever the program has given its connection
 * back, the rival swaps its own for that one. So the program's next lease is on another connection.
 */
final class MovingClient implements Client, AutoCloseable {
    enum Layer {
        LEASES,
        /** Global transactions, with handles that keep a connection between them. */
        JTA,
        JTA_WITH_LEASES,
        /** Leases over a primary and a host that is down. */
        HOSTS;

        boolean isGlobal() {
            return this == JTA || this == JTA_WITH_LEASES;
        }
    }

    private static final TransactionManager MANAGER = narayana();

    private final Layer layer;
    private final CisternDataSource pool;
    private final String constantQuery;
    private FaultProxy deadHost;
    private Connection rival;
    private long borrowsAtSwap;
    private int moves;

    MovingClient(Sandbox sandbox, Layer layer, Defaults defaults, boolean withHook) throws SQLException {
        this(sandbox, layer, defaults, withHook, null);
    }

    MovingClient(Sandbox sandbox, Layer layer, Defaults defaults, boolean withHook, String initSql)
            throws SQLException {
        this.layer = layer;
        constantQuery = switch (sandbox.driver) {
            case HSQLDB, DERBY -> "values 1";
            case FIREBIRD -> "select 1 from rdb$database";
            default -> "select 1";
        };
        pool = defaults.pool(sandbox);
        if (initSql != null) {
            pool.setInitSql(initSql);
        }
        pool.setMaxSize(2);
        pool.setAcquireTimeout(Duration.ofSeconds(4));
        pool.setLeaseMode(layer == Layer.JTA ? LeaseMode.SESSION : LeaseMode.TRANSACTION);
        String url = pool.getUrl();
        if (layer == Layer.HOSTS) {
            int port = URI.create(url.substring("jdbc:".length())).getPort();
            deadHost = new FaultProxy(port);
            deadHost.refuseNew();
            pool.setUrl(null);
            pool.setHosts(url + " " + url.replace(":" + port + "/", ":" + deadHost.port() + "/"));
        } else if (layer.isGlobal()) {
            pool.setUrl(null);
            pool.setDataSource(xaSource(sandbox.driver, url));
            Jta.attach(pool, MANAGER);
        }
        if (withHook) {
            pool.setConnectionHook(new ConnectionHook() {
                @Override
                public boolean onBorrow(Connection connection) throws SQLException {
                    try (Statement statement = connection.createStatement()) {
                        return !Rows.of(statement.executeQuery("select count(*) from news"))
                                .isEmpty();
                    }
                }
            });
        }
        rival = holdingHandle();
    }

    CisternDataSource pool() {
        return pool;
    }

    /** How often the program has been sent to the other connection. */
    int moves() {
        return moves;
    }

    @Override
    public Connection connect() throws SQLException {
        return pool.getConnection();
    }

    @Override
    public void begin(Connection connection) throws SQLException {
        if (!layer.isGlobal()) {
            Client.super.begin(connection);
            return;
        }
        try {
            MANAGER.begin();
        } catch (NotSupportedException | SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void end(Connection connection, boolean commit, boolean autoCommit) throws SQLException {
        try {
            if (!layer.isGlobal()) {
                Client.super.end(connection, commit, autoCommit);
            } else if (commit) {
                MANAGER.commit();
            } else {
                MANAGER.rollback();
            }
        } catch (RollbackException e) {
            throw new SQLException(e);
        } catch (HeuristicMixedException | HeuristicRollbackException | SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void afterCall() throws SQLException {
        var stats = pool.stats();
        if (stats.inUse() == 1 && stats.borrows() != borrowsAtSwap && !isInGlobalTransaction()) {
            Connection next = holdingHandle();
            rival.close();
            rival = next;
            moves++;
        }
    }

    @Override
    public void close() throws SQLException {
        try (pool) {
            rival.close();
        } finally {
            if (deadHost != null) {
                deadHost.close();
            }
        }
    }

    private Connection holdingHandle() throws SQLException {
        Connection handle = pool.getConnection();
        handle.setAutoCommit(true);
        // The result keeps the connection. It is of no table, so that the rival locks none.
        handle.createStatement().executeQuery(constantQuery);
        borrowsAtSwap = pool.stats().borrows();
        return handle;
    }

    private static boolean isInGlobalTransaction() {
        try {
            return MANAGER.getStatus() != Status.STATUS_NO_TRANSACTION;
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
    }

    private static XADataSource xaSource(Sandbox.Driver driver, String url) throws SQLException {
        switch (driver) {
            case POSTGRESQL -> {
                var source = new PGXADataSource();
                source.setUrl(url);
                return source;
            }
            case MYSQL -> {
                var source = new MysqlXADataSource();
                source.setUrl(url);
                return source;
            }
            case H2 -> {
                var source = new JdbcDataSource();
                source.setUrl(url);
                return source;
            }
            case HSQLDB -> {
                var source = new JDBCXADataSource();
                source.setUser("APP");
                source.setPassword(FirebirdServer.PASSWORD);
                source.setUrl(url);
                return source;
            }
            case FIREBIRD -> {
                URI place = URI.create(url.substring("jdbc:".length()));
                var source = new FBXADataSource();
                source.setServerName(place.getHost());
                source.setPortNumber(place.getPort());
                source.setDatabaseName(place.getPath().substring(1));
                source.setEncoding("UTF8");
                return source;
            }
            default -> {
                return new MariaDbDataSource(url);
            }
        }
    }

    private static TransactionManager narayana() {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", "target/transactions");
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
        RecoveryManager.delayRecoveryManagerThread();
        return com.arjuna.ats.jta.TransactionManager.transactionManager();
    }
}
