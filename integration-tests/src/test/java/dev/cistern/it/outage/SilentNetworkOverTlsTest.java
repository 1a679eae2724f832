package dev.cistern.it.outage;

import dev.cistern.it.RealDriver;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.PostgresServer;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;

/** TLS adds steps to a login, and closing it waits for a peer that may never answer. */
class SilentNetworkOverTlsTest extends SilentNetworkContract {
    private static final OwnServers SERVERS =
            new OwnServers(PostgresServer::launchWithTls, MariaDbServer::launchWithTls);

    @AfterAll
    static void stopServers() {
        SERVERS.close();
    }

    @Override
    Rig rig(RealDriver driver) throws SQLException {
        Rig rig = new Rig(driver, SERVERS.of(driver));
        String requireTls = switch (driver) {
            case POSTGRESQL -> "?sslmode=require";
            case MARIADB -> "?sslMode=trust";
            case MYSQL -> "?sslMode=REQUIRED";
        };
        rig.pool.setUrl(rig.pool.getUrl() + requireTls);
        return rig;
    }
}
