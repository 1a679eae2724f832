package example.pool;

import dev.cistern.CisternDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Writes in one loan and reads in the next. Prints what it read, and the module that the pool ran in. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws SQLException {
        try (var pool = new CisternDataSource()) {
            pool.setUrl("jdbc:h2:mem:consumer");
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("create table factor (n int)");
                statement.execute("insert into factor values (6)");
            }
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery("select n * 7 from factor")) {
                row.next();
                Module module = CisternDataSource.class.getModule();
                System.out.println(row.getInt(1) + " in " + (module.isNamed() ? module.getName() : "no module"));
            }
        }
    }
}
