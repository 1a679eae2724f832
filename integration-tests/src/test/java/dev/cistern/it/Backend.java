package dev.cistern.it;

import com.mysql.cj.jdbc.MysqlConnectionPoolDataSource;
import com.mysql.cj.jdbc.MysqlDataSource;
import com.mysql.cj.jdbc.MysqlXADataSource;
import dev.cistern.CisternDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.CommonDataSource;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.ds.PGConnectionPoolDataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.ds.common.BaseDataSource;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.xa.PGXADataSource;

/** Each {@link RealDriver}, and embedded H2, with a database that all tests share. */
enum Backend {
    H2,
    POSTGRESQL,
    MARIADB,
    MYSQL;

    /** The ways to tell a pool where its connections come from. */
    enum Way {
        URL,
        DATA_SOURCE,
        POOL_DATA_SOURCE,
        XA_DATA_SOURCE
    }

    private static final String H2_URL = "jdbc:h2:mem:backend;DB_CLOSE_DELAY=-1";
    private static final AtomicInteger NAMES = new AtomicInteger();

    /** A name that no other test uses. */
    static String newName() {
        return "scratch" + NAMES.incrementAndGet();
    }

    RealDriver driver() {
        return RealDriver.valueOf(name());
    }

    boolean isMySqlFamily() {
        return this == MARIADB || this == MYSQL;
    }

    String url() {
        return this == H2 ? H2_URL : url(driver().server().database());
    }

    String url(String database) {
        return this == H2
                ? "jdbc:h2:mem:" + database + ";IFEXISTS=TRUE"
                : driver().url(driver().server().port(), database);
    }

    String user() {
        return this == H2 ? "app" : driver().server().user();
    }

    String password() {
        return this == H2 ? "h2-secret" : driver().server().password();
    }

    /** A connection that no pool has touched. */
    Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), user(), password());
    }

    /** An unstarted pool with default settings. */
    CisternDataSource pool(Way way, String url) throws SQLException {
        CisternDataSource pool = new CisternDataSource();
        switch (way) {
            case URL -> pool.setUrl(url);
            case DATA_SOURCE -> pool.setDataSource(only(DataSource.class, source(way, url)));
            case POOL_DATA_SOURCE -> pool.setDataSource(only(ConnectionPoolDataSource.class, source(way, url)));
            case XA_DATA_SOURCE -> pool.setDataSource(only(XADataSource.class, source(way, url)));
        }
        pool.setUsername(user());
        pool.setPassword(password());
        return pool;
    }

    /** An unstarted pool that has one connection to give to one borrower after another. */
    CisternDataSource poolOfOne(Way way, String url) throws SQLException {
        CisternDataSource pool = pool(way, url);
        pool.setMaxSize(1);
        return pool;
    }

    CisternDataSource poolOfOne() throws SQLException {
        return poolOfOne(Way.URL, url());
    }

    /** Creates an empty table with the column {@code id}, and gives its name. */
    String newTable() throws SQLException {
        String table = newName();
        try (Connection connection = connect()) {
            Sql.execute(connection, "create table " + table + " (id int primary key)");
        }
        return table;
    }

    /** Creates a schema, or in the MySQL family a database, and gives its name. */
    String newNamespace() throws SQLException {
        if (isMySqlFamily()) {
            return driver().server().createDatabase();
        }
        String schema = newName();
        try (Connection connection = this == H2 ? connect() : driver().server().admin()) {
            Sql.execute(connection, "create schema \"" + schema + "\" authorization " + user());
        }
        return schema;
    }

    /** The schema or database in which the server looks for tables. */
    String namespace(Connection connection) throws SQLException {
        return Sql.text(connection, isMySqlFamily() ? "select database()" : "select current_schema");
    }

    /** The isolation level that the server has, in SQL's words. */
    String isolation(Connection connection) throws SQLException {
        String query = switch (this) {
            case H2 -> "select isolation_level from information_schema.sessions where session_id = session_id()";
            case POSTGRESQL -> "select upper(current_setting('transaction_isolation'))";
            case MARIADB, MYSQL -> "select replace(%s, '-', ' ')".formatted(driver().transactionVariable("isolation"));
        };
        return Sql.text(connection, query);
    }

    long sessionId(Connection connection) throws SQLException {
        return Sql.number(connection, this == H2 ? "select session_id()" : driver().sessionIdQuery());
    }

    /** Whether the session has sent an insert that has not finished. */
    boolean isInserting(long session) {
        String query = switch (this) {
            case H2 -> "information_schema.sessions where executing_statement like 'insert%' and session_id = ";
            case POSTGRESQL -> "pg_stat_activity where query like 'insert%' and state = 'active' and pid = ";
            case MARIADB, MYSQL -> "information_schema.processlist where info like 'insert%' and id = ";
        };
        try (Connection connection = connect()) {
            return Sql.rows(connection, query + session) > 0;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    /** The driver's own connection behind a handle. */
    Connection unwrap(Connection handle) throws SQLException {
        return switch (this) {
            case H2 -> handle.unwrap(org.h2.jdbc.JdbcConnection.class);
            case POSTGRESQL -> handle.unwrap(PgConnection.class);
            case MARIADB -> handle.unwrap(org.mariadb.jdbc.Connection.class);
            case MYSQL -> handle.unwrap(com.mysql.cj.jdbc.JdbcConnection.class);
        };
    }

    long committedRows(String table) throws SQLException {
        try (Connection connection = connect()) {
            return Sql.rows(connection, table);
        }
    }

    /** The driver's own data source. */
    CommonDataSource source(Way way, String url) throws SQLException {
        return switch (this) {
            case H2 -> {
                JdbcDataSource source = new JdbcDataSource();
                source.setURL(url);
                yield source;
            }
            case POSTGRESQL -> {
                BaseDataSource source = switch (way) {
                    case XA_DATA_SOURCE -> new PGXADataSource();
                    case POOL_DATA_SOURCE -> new PGConnectionPoolDataSource();
                    default -> new PGSimpleDataSource();
                };
                source.setURL(url);
                yield source;
            }
            case MARIADB -> new MariaDbDataSource(url);
            case MYSQL -> {
                MysqlDataSource source = switch (way) {
                    case XA_DATA_SOURCE -> new MysqlXADataSource();
                    case POOL_DATA_SOURCE -> new MysqlConnectionPoolDataSource();
                    default -> new MysqlDataSource();
                };
                source.setURL(url);
                yield source;
            }
        };
    }

    /** Most drivers' sources are of several kinds at once. This hides the others, and the driver's name with them. */
    private static CommonDataSource only(Class<? extends CommonDataSource> kind, CommonDataSource source) {
        if (kind == DataSource.class || !(source instanceof DataSource)) {
            return source;
        }
        return kind.cast(Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {kind}, (proxy, method, arguments) -> {
                    try {
                        return method.invoke(source, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
