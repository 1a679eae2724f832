package dev.cistern.bench.xa;

import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** One side of a transfer: a throwaway server with accounts that start at zero, behind a proxy. */
public record XaSide(ServerKind kind, DatabaseServer server, FaultProxy proxy) implements AutoCloseable {
    public static final int ACCOUNTS = 1_000;

    public static XaSide launch(ServerKind kind) throws SQLException {
        DatabaseServer server = kind.launch();
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("create table account (id int primary key, balance bigint not null)");
            statement.execute("create table receipt (id int primary key)");
            statement.execute(IntStream.range(0, ACCOUNTS)
                    .mapToObj(id -> "(" + id + ", 0)")
                    .collect(Collectors.joining(",", "insert into account values ", "")));
        }
        return new XaSide(kind, server, new FaultProxy(server.port()));
    }

    public static void credit(DataSource pool, int account, int amount) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement update =
                        connection.prepareStatement("update account set balance = balance + ? where id = ?")) {
            update.setInt(1, amount);
            update.setInt(2, account);
            if (update.executeUpdate() != 1) {
                throw new SQLException("There is no account " + account);
            }
        }
    }

    /** The server's XA data source, reached directly. */
    public Database database() {
        String source = kind == ServerKind.POSTGRESQL
                ? "org.postgresql.xa.PGXADataSource"
                : "org.mariadb.jdbc.MariaDbDataSource";
        return new Database(source, server.url(), server.user(), server.password());
    }

    @Override
    public void close() {
        proxy.close();
        server.close();
    }
}
