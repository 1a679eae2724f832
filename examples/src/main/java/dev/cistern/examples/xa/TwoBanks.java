package dev.cistern.examples.xa;

import dev.cistern.CisternDataSource;
import dev.cistern.jta.Jta;
import jakarta.transaction.TransactionManager;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/** Moves money between two H2 databases under Narayana. A transfer that one refuses is undone in the other. */
public final class TwoBanks {
    private TwoBanks() {}

    /** Takes the folder for the manager's log. */
    public static void main(String[] args) throws Exception {
        if (args.length != 1) {
            System.err.println("Usage: TwoBanks LOG_FOLDER");
            System.exit(2);
        }
        run(Path.of(args[0]), System.out);
        // Narayana's recovery thread would keep the JVM alive.
        System.exit(0);
    }

    static void run(Path log, PrintStream out) throws Exception {
        System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
        TransactionManager manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
        try (CisternDataSource north = bank("north", manager);
                CisternDataSource south = bank("south", manager)) {
            for (int amount : new int[] {70, 70}) {
                String outcome = transfer(manager, north, south, amount) ? "committed" : "rolled back";
                out.printf(
                        "Transfer of %d %s: north has %d, south has %d%n",
                        amount, outcome, balance(north), balance(south));
            }
        }
    }

    private static CisternDataSource bank(String name, TransactionManager manager) throws SQLException {
        var source = new JdbcDataSource();
        source.setURL("jdbc:h2:mem:" + name);
        var pool = new CisternDataSource();
        pool.setName(name);
        pool.setDataSource(source);
        Jta.attach(pool, manager);
        update(pool, "create table account (balance int check (balance >= 0))");
        update(pool, "insert into account values (100)");
        return pool;
    }

    private static boolean transfer(TransactionManager manager, DataSource from, DataSource to, int amount)
            throws Exception {
        manager.begin();
        try {
            update(to, "update account set balance = balance + " + amount);
            update(from, "update account set balance = balance - " + amount);
        } catch (SQLException e) {
            manager.rollback();
            if (e instanceof SQLIntegrityConstraintViolationException) {
                return false;
            }
            throw e;
        }
        manager.commit();
        return true;
    }

    private static void update(DataSource bank, String sql) throws SQLException {
        try (Connection connection = bank.getConnection();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    private static int balance(DataSource bank) throws SQLException {
        try (Connection connection = bank.getConnection();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select balance from account")) {
            row.next();
            return row.getInt(1);
        }
    }
}
