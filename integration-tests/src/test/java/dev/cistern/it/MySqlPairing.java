package dev.cistern.it;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.testkit.server.DatabaseServer;

/** Each of the two drivers with each of the two servers, and each driver with its own server under leases. */
enum MySqlPairing {
    MARIADB(RealDriver.MARIADB, RealDriver.MARIADB, LeaseMode.SESSION),
    MYSQL(RealDriver.MYSQL, RealDriver.MYSQL, LeaseMode.SESSION),
    MARIADB_DRIVER_ON_MYSQL(RealDriver.MARIADB, RealDriver.MYSQL, LeaseMode.SESSION),
    MYSQL_DRIVER_ON_MARIADB(RealDriver.MYSQL, RealDriver.MARIADB, LeaseMode.SESSION),
    MARIADB_WITH_LEASES(RealDriver.MARIADB, RealDriver.MARIADB, LeaseMode.TRANSACTION),
    MYSQL_WITH_LEASES(RealDriver.MYSQL, RealDriver.MYSQL, LeaseMode.TRANSACTION);

    private final RealDriver driver;
    private final RealDriver owner;
    private final LeaseMode leaseMode;

    MySqlPairing(RealDriver driver, RealDriver owner, LeaseMode leaseMode) {
        this.driver = driver;
        this.owner = owner;
        this.leaseMode = leaseMode;
    }

    DatabaseServer server() {
        return owner.server();
    }

    /** An unstarted pool of one connection, which reaches the server through this port. */
    CisternDataSource poolOfOne(int port) {
        CisternDataSource pool = owner.pool(port);
        pool.setUrl(driver.url(port, server().database()) + "?allowPublicKeyRetrieval=true");
        pool.setMaxSize(1);
        pool.setLeaseMode(leaseMode);
        return pool;
    }

    CisternDataSource poolOfOne() {
        return poolOfOne(server().port());
    }
}
