package dev.cistern.bench.pools;

import dev.cistern.bench.driver.NoOpDriver;
import java.io.Serializable;
import java.time.Duration;

/** What a pool connects to. Every pool is told the driver's class, since some cannot find it from the URL. */
public record Database(String driverClass, String url, String user, String password) implements Serializable {
    public static Database noOp() {
        return noOp(Duration.ZERO);
    }

    public static Database noOp(Duration connectTime) {
        return new Database(NoOpDriver.class.getName(), NoOpDriver.url(connectTime), "bench", "bench");
    }

    /** The same database through another port, such as a proxy's. */
    public Database movedTo(int fromPort, int toPort) {
        return new Database(driverClass, url.replace(":" + fromPort + "/", ":" + toPort + "/"), user, password);
    }
}
