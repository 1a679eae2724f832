package dev.cistern.it.outage;

import dev.cistern.it.RealDriver;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MySqlServer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Servers whose settings a test class may change, each launched at first use. */
final class OwnServers implements AutoCloseable {
    private final Supplier<DatabaseServer> launchPostgres;
    private final Supplier<DatabaseServer> launchMariaDb;
    private final Supplier<DatabaseServer> launchMySql = MySqlServer::launch;
    private final Map<Supplier<DatabaseServer>, DatabaseServer> launched = new HashMap<>();

    OwnServers(Supplier<DatabaseServer> launchPostgres, Supplier<DatabaseServer> launchMariaDb) {
        this.launchPostgres = launchPostgres;
        this.launchMariaDb = launchMariaDb;
    }

    synchronized DatabaseServer of(RealDriver driver) {
        return launched.computeIfAbsent(
                driver == RealDriver.POSTGRESQL
                        ? launchPostgres
                        : driver.hasMySqlServer() ? launchMySql : launchMariaDb,
                Supplier::get);
    }

    @Override
    public synchronized void close() {
        launched.values().forEach(DatabaseServer::close);
    }
}
