package dev.cistern.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MariaDbServerTest extends DatabaseServerContract {
    @Override
    DatabaseServer shared() {
        return MariaDbServer.shared();
    }

    @Override
    DatabaseServer launch() {
        return MariaDbServer.launch();
    }

    @Override
    List<String> twoPhaseCommit() {
        return List.of("xa start 'x'", "insert into t values (2)", "xa end 'x'", "xa prepare 'x'", "xa commit 'x'");
    }

    @Test
    void servesTheMySqlDriver() throws SQLException {
        MariaDbServer server = MariaDbServer.shared();
        try (Connection connection =
                DriverManager.getConnection(server.mysqlUrl(server.port()), server.user(), server.password())) {
            assertThat(connection.getMetaData().getDriverName()).startsWith("MySQL");
        }
    }
}
