package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.Statement;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;

/** Runs the sample in docs/xa.md. */
class ManualTest {
    @Test
    void theSampleCommits() throws Exception {
        TransactionManager manager = Manager.NARAYANA.get();
        var xaDataSource = new JdbcDataSource();
        xaDataSource.setURL("jdbc:h2:mem:xa-manual");
        try (Connection direct = xaDataSource.getConnection()) {
            UnderManager.run(direct, "create table orders (id int)");

            // sample: xa
            var pool = new CisternDataSource();
            pool.setDataSource(xaDataSource);
            Jta.attach(pool, manager);

            manager.begin();
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.executeUpdate("insert into orders values (1)");
            }
            manager.commit();
            // end sample

            pool.close();
            assertThat(UnderManager.column(direct, "select id from orders")).containsExactly("1");
        }
    }
}
