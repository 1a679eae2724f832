package dev.cistern.examples.transfers;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import javax.sql.DataSource;

/** Accounts in a uniquely named table, which {@link #close} drops. Nothing else in the database is touched. */
public final class Bank implements AutoCloseable {
    public static final long OPENING_BALANCE = 1_000;

    /** The books are right when no money has appeared or vanished and no account is overdrawn. */
    public record Audit(long expectedTotal, long total, long lowestBalance) {
        public boolean addsUp() {
            return total == expectedTotal && lowestBalance >= 0;
        }
    }

    private final DataSource dataSource;
    private final int accounts;
    private final String table;
    private final String adjustSql;

    private Bank(DataSource dataSource, int accounts) {
        this.dataSource = dataSource;
        this.accounts = accounts;
        this.table = "cistern_demo_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        this.adjustSql = "update " + table + " set balance = balance + ? where id = ? and balance + ? >= 0";
    }

    public static Bank open(DataSource dataSource, int accounts) throws SQLException {
        var bank = new Bank(dataSource, accounts);
        bank.execute("create table " + bank.table + " (id int primary key, balance bigint not null)");
        try {
            bank.openAccounts();
            return bank;
        } catch (SQLException e) {
            try (bank) {
                throw e;
            }
        }
    }

    public String table() {
        return table;
    }

    public int accounts() {
        return accounts;
    }

    /** Moves the amount in one transaction, or rolls back and returns false if the payer does not have it. */
    public boolean transfer(Connection connection, int payer, int payee, long amount) throws SQLException {
        connection.setAutoCommit(false);
        // After an exception, closing the connection rolls back: the pool sees to that.
        try (PreparedStatement adjust = connection.prepareStatement(adjustSql)) {
            // Locking the lower id first rules out deadlocks.
            boolean covered = payer < payee
                    ? adjust(adjust, payer, -amount) && adjust(adjust, payee, amount)
                    : adjust(adjust, payee, amount) && adjust(adjust, payer, -amount);
            if (covered) {
                connection.commit();
            } else {
                connection.rollback();
            }
            return covered;
        }
    }

    public Audit audit() throws SQLException {
        try (Connection connection = dataSource.getConnection();
                Statement statement = connection.createStatement();
                ResultSet books = statement.executeQuery("select sum(balance), min(balance) from " + table)) {
            books.next();
            return new Audit(accounts * OPENING_BALANCE, books.getLong(1), books.getLong(2));
        }
    }

    /** May be called more than once. */
    @Override
    public void close() throws SQLException {
        execute("drop table if exists " + table);
    }

    private void openAccounts() throws SQLException {
        try (Connection connection = dataSource.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into " + table + " values (?, ?)")) {
            connection.setAutoCommit(false);
            for (int id = 0; id < accounts; id++) {
                insert.setInt(1, id);
                insert.setLong(2, OPENING_BALANCE);
                insert.addBatch();
            }
            insert.executeBatch();
            connection.commit();
        }
    }

    private void execute(String sql) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static boolean adjust(PreparedStatement adjust, int account, long change) throws SQLException {
        adjust.setLong(1, change);
        adjust.setInt(2, account);
        adjust.setLong(3, change);
        return adjust.executeUpdate() == 1;
    }
}
