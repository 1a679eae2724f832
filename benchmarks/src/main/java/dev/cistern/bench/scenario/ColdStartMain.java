package dev.cistern.bench.scenario;

import com.zaxxer.hikari.HikariDataSource;
import dev.cistern.CisternDataSource;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * Prints the nanoseconds from {@code new} to the first connection. It shares no code with the other scenarios, whose
 * lambdas and serialization would warm the JVM. Each pool has a class of its own, so that none is loaded early.
 */
final class ColdStartMain {
    private static final class Cistern {
        static DataSource create(String driver, String url, String user, String password) {
            var pool = new CisternDataSource();
            pool.setUrl(url);
            pool.setDriverClassName(driver);
            pool.setUsername(user);
            pool.setPassword(password);
            return pool;
        }
    }

    private static final class Hikari {
        static DataSource create(String driver, String url, String user, String password) {
            var pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            pool.setDriverClassName(driver);
            pool.setUsername(user);
            pool.setPassword(password);
            return pool;
        }
    }

    private ColdStartMain() {}

    /** Takes the contender's name, the driver's class, the URL, the user and the password. */
    public static void main(String[] args) throws SQLException {
        long start = System.nanoTime();
        DataSource pool = args[0].equals("CISTERN")
                ? Cistern.create(args[1], args[2], args[3], args[4])
                : Hikari.create(args[1], args[2], args[3], args[4]);
        pool.getConnection();
        System.out.println(System.nanoTime() - start);
        Runtime.getRuntime().halt(0);
    }
}
