package dev.cistern.bench.pools;

import dev.cistern.bench.driver.NoOpDriver;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.PostgresServer;
import java.io.Serializable;
import java.time.Duration;

/** What a pool connects to. Every pool is told the driver's class, since some cannot find it from the URL. */
public record Database(String driverClass, String url, String user, String password) implements Serializable {
    public static Database noOp() {
        return noOp(Duration.ZERO);
    }

    public static Database noOp(Duration connectTime) {
        return noOp(NoOpDriver.class, connectTime);
    }

    public static Database noOp(Class<? extends NoOpDriver> driver, Duration connectTime) {
        return new Database(driver.getName(), NoOpDriver.url(driver, connectTime), "bench", "bench");
    }

    public static Database on(DatabaseServer server) {
        String driver = server instanceof PostgresServer ? "org.postgresql.Driver" : "org.mariadb.jdbc.Driver";
        return new Database(driver, server.url(), server.user(), server.password());
    }

    /** The same database through another port, such as a proxy's. */
    public Database movedTo(int fromPort, int toPort) {
        return at(url.replace(":" + fromPort + "/", ":" + toPort + "/"));
    }

    public Database at(String otherUrl) {
        return new Database(driverClass, otherUrl, user, password);
    }
}
