package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.cistern.CisternDataSource;
import dev.cistern.it.Backend.Way;
import dev.cistern.testkit.LogCapture;
import dev.cistern.testkit.net.Loopback;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MariaDbServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither the pool's own timeouts nor a server's auto-commit default reach a borrower of MariaDB or MySQL. */
class MySqlSetUpTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:mysql:replication://%1$s,%1$s/%2$s",
                "jdbc:mysql:loadbalance://%1$s,%1$s/%2$s",
                "jdbc:mysql://%1$s,%1$s/%2$s",
                "jdbc:mysql://%1$s/%2$s?autoReconnect=true",
                "jdbc:mysql://%1$s/%2$s?autoReconnectForPools=true"
            })
    void noSocketOfADriverThatOpensSeveralHasATimeout(String form) throws SQLException {
        DatabaseServer server = RealDriver.MYSQL.server();
        String url = form.formatted(Loopback.HOST + ":" + server.port(), server.database());
        try (CisternDataSource pool = Backend.MYSQL.poolOfOne(Way.URL, url)) {
            for (int loan = 0; loan < 12; loan++) {
                try (Connection connection = pool.getConnection()) {
                    connection.setReadOnly(loan % 2 == 0);
                    connection.setAutoCommit(false);
                    Sql.text(connection, "select 1");
                    // Unwrapped, to see what the next socket would get and what this one has.
                    JdbcConnection driver = connection.unwrap(JdbcConnection.class);
                    assertThat(driver.getPropertySet()
                                    .getIntegerProperty(PropertyKey.socketTimeout)
                                    .getInitialValue())
                            .isZero();
                    assertThat(driver.getNetworkTimeout()).isZero();
                }
            }
        }
    }

    /** The driver moves to another server in each rollback, so a bound set before one could not be taken back after it. */
    @Test
    void theBoundOnARollbackIsNotLeftOnAServerOfALoadBalancedUrl() throws SQLException {
        DatabaseServer server = RealDriver.MYSQL.server();
        String url = "jdbc:mysql:loadbalance://%s:%d,localhost:%2$d/%s"
                .formatted(Loopback.HOST, server.port(), server.database());
        try (CisternDataSource pool = Backend.MYSQL.poolOfOne(Way.URL, url)) {
            for (int loan = 0; loan < 40; loan++) {
                try (Connection connection = pool.getConnection()) {
                    connection.setAutoCommit(false);
                    Sql.text(connection, "select 1");
                    connection.commit();
                    // After transaction control in SQL the getter is the driver's.
                    Sql.execute(connection, "savepoint here");
                    assertThat(connection.getNetworkTimeout()).isZero();
                }
            }
            Loans.assertConnectionKept(pool);
        }
    }

    @Test
    void aPlainInsertIsKeptWhoeverTurnedAutoCommitOff() throws SQLException {
        try (MariaDbServer server = MariaDbServer.launch()) {
            try (Connection connection = server.connect()) {
                Sql.execute(connection, "create table kept (id int)");
            }
            int inserted = 0;
            for (String setting : List.of(
                    "init_connect = ''",
                    "init_connect = 'set autocommit = 0'",
                    "init_connect = '', global autocommit = 0")) {
                server.execute("set global " + setting);
                for (RealDriver driver : List.of(RealDriver.MARIADB, RealDriver.MYSQL)) {
                    for (String options : List.of(
                            "", "?useLocalSessionState=true&sessionVariables=autocommit=0", "?autocommit=false")) {
                        try (CisternDataSource pool = new CisternDataSource()) {
                            pool.setUrl(driver.url(server.port(), server.database()) + options);
                            pool.setUsername(server.user());
                            pool.setPassword(server.password());
                            pool.setMaxSize(1);
                            Loans.run(pool, "insert into kept values (1)", "set @reset = 1");
                            Loans.run(pool, "insert into kept values (2)");
                        }
                        inserted += 2;
                        try (Connection onlooker = server.connect()) {
                            assertThat(Sql.rows(onlooker, "kept"))
                                    .as("%s %s %s", setting, driver, options)
                                    .isEqualTo(inserted);
                        }
                    }
                }
            }
        }
    }

    @Test
    void aUrlThatAsksForManualCommitIsToldOfTheSettingThatGivesIt() throws SQLException {
        String url = Backend.MARIADB.url() + "?autocommit=false";
        try (LogCapture log = new LogCapture();
                CisternDataSource unset = Backend.MARIADB.poolOfOne(Way.URL, url);
                CisternDataSource manual = Backend.MARIADB.poolOfOne(Way.URL, url)) {
            manual.setAutoCommit(false);

            assertThat(Loans.read(manual, Connection::getAutoCommit)).isEqualTo(false);
            assertThat(Loans.read(unset, Connection::getAutoCommit)).isEqualTo(true);
            assertThat(log.await("auto-commit off")).contains(unset.getName(), "autoCommit=false");
        }
    }
}
