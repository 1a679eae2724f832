package dev.cistern.bench.xa;

import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.Product;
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
public record XaSide(Product product, DatabaseServer server, FaultProxy proxy) implements AutoCloseable {
    public static final int ACCOUNTS = 1_000;

    public static XaSide launch(Product product) throws SQLException {
        DatabaseServer server = product.launch();
        try (Connection connection = server.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("create table account (id int primary key, balance bigint not null)");
            statement.execute("create table receipt (id int primary key)");
            statement.execute(IntStream.range(0, ACCOUNTS)
                    .mapToObj(id -> "(" + id + ", 0)")
                    .collect(Collectors.joining(",", "insert into account values ", "")));
        }
        return new XaSide(product, server, new FaultProxy(server.port()));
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

    /** Its XA data source, at the server's own port or a proxy's. */
    public Database at(int port) {
        String source = product == Product.POSTGRESQL
                ? "org.postgresql.xa.PGXADataSource"
                : "org.mariadb.jdbc.MariaDbDataSource";
        return new Database(source, server.url(port), server.user(), server.password());
    }

    @Override
    public void close() {
        proxy.close();
        server.close();
    }
}
