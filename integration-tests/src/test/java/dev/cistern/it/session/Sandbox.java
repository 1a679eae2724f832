package dev.cistern.it.session;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import dev.cistern.testkit.server.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;

/** A database for scripts to run in: two namespaces with an {@code items} table each, and an onlooker's connection. */
final class Sandbox implements AutoCloseable {
    enum Driver {
        POSTGRESQL("org.postgresql.jdbc.PgConnection"),
        MARIADB("org.mariadb.jdbc.Connection"),
        MYSQL("com.mysql.cj.jdbc.JdbcConnection"),
        H2("org.h2.jdbc.JdbcConnection");

        private final String connectionType;

        Driver(String connectionType) {
            this.connectionType = connectionType;
        }

        Class<? extends Connection> connectionType() {
            try {
                return Class.forName(connectionType).asSubclass(Connection.class);
            } catch (ClassNotFoundException e) {
                throw new IllegalStateException(e);
            }
        }

        /** Whether tables are grouped by catalog, and not by schema. */
        boolean usesCatalogs() {
            return this == MARIADB || this == MYSQL;
        }
    }

    final Driver driver;

    /** The namespace in which a new connection starts. */
    final String home;

    final String other;

    private final String url;
    private final String user;
    private final String password;
    private final Connection onlooker;

    Sandbox(Driver driver) throws SQLException {
        this.driver = driver;
        if (driver == Driver.H2) {
            url = "jdbc:h2:mem:" + UUID.randomUUID();
            user = "sa";
            password = "";
            home = "PUBLIC";
            other = "OTHER";
        } else {
            RealDriver real = RealDriver.valueOf(driver.name());
            DatabaseServer server = real.server();
            String database = server.createDatabase();
            url = real.url(server.port(), database);
            user = server.user();
            password = server.password();
            home = driver.usesCatalogs() ? database : "public";
            other = driver.usesCatalogs() ? server.createDatabase() : "other";
            if (driver == Driver.POSTGRESQL) {
                server.execute("grant create on database " + database + " to " + user);
            }
        }
        onlooker = connect();
        if (!driver.usesCatalogs()) {
            execute("create schema " + other);
        }
        execute("create table " + home + ".news (n int)");
        for (String namespace : List.of(home, other)) {
            execute("create table " + namespace + ".items (id int primary key, n int)");
        }
    }

    Connection connect() throws SQLException {
        Connection connection = DriverManager.getConnection(url, user, password);
        // pgjdbc and H2 ask the server for these once per connection, which may begin a transaction or fail in a broken
        // one. No connection that is used twice can repeat that.
        connection.getCatalog();
        try (Statement statement = connection.createStatement()) {
            statement.getQueryTimeout();
        }
        return connection;
    }

    CisternDataSource pool() {
        CisternDataSource pool = new CisternDataSource();
        pool.setUrl(url);
        pool.setUsername(user);
        pool.setPassword(password);
        return pool;
    }

    /** The first rows differ, so that any query shows which namespace it ran in. */
    void restoreRows() throws SQLException {
        execute("delete from " + home + ".news");
        execute("delete from " + home + ".items");
        execute("delete from " + other + ".items");
        execute("insert into " + home + ".items values (10, 0), (11, 0), (12, 0)");
        execute("insert into " + other + ".items values (20, 0), (21, 0), (22, 0)");
    }

    /** Commits a row to {@code news} from outside, which a snapshot taken too early would miss. */
    void publishNews() throws SQLException {
        execute("insert into " + home + ".news values (1)");
    }

    String committedRows() throws SQLException {
        try (Statement statement = onlooker.createStatement()) {
            return Rows.of(statement.executeQuery(
                    "select 'home', id, n from %s.items union all select 'other', id, n from %s.items order by 1, 2"
                            .formatted(home, other)));
        }
    }

    @Override
    public void close() throws SQLException {
        onlooker.close();
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = onlooker.createStatement()) {
            statement.execute(sql);
        }
    }
}
