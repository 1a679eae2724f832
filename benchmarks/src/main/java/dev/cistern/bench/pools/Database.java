package dev.cistern.bench.pools;

import dev.cistern.bench.driver.NoOpDriver;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.PostgresServer;
import java.io.Serializable;
import java.net.URI;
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

    /** The server's port, as the URL gives it. */
    public int port() {
        return URI.create(url.substring("jdbc:".length())).getPort();
    }

    /** The same database, reached through a proxy in front of its {@link #port}. */
    public Database through(FaultProxy proxy) {
        return at(url.replace(":" + port() + "/", ":" + proxy.port() + "/"));
    }

    public Database at(String otherUrl) {
        return new Database(driverClass, otherUrl, user, password);
    }
}
