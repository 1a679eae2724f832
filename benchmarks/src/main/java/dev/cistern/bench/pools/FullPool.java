package dev.cistern.bench.pools;

import dev.cistern.bench.driver.NoOpDriver;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.dbcp2.BasicDataSource;

/** Opens a pool of any size on the do-nothing driver, and proves that it keeps every connection. */
public final class FullPool {
    private FullPool() {}

    public static OpenPool open(Contender contender, int size) throws Exception {
        OpenPool pool = contender.open(Database.noOp(), size);
        if (pool.dataSource() instanceof BasicDataSource dbcp) {
            // It would keep 8.
            dbcp.setMaxIdle(size);
        }
        var filling = new FutureTask<>(() -> {
            pool.fill(size);
            return true;
        });
        if (contender == Contender.HIKARI) {
            new Thread(() -> hurryHikari(filling)).start();
        }
        filling.run();
        filling.get();

        long connects = NoOpDriver.connects();
        pool.fill(size);
        if (NoOpDriver.connects() != connects) {
            throw new IllegalStateException("The pool did not keep its " + size + " connections");
        }
        return pool;
    }

    /** HikariCP sleeps for 30 ms after each connect, which is 30 s for 1,000. An interrupt only ends that sleep. */
    private static void hurryHikari(Future<?> filling) {
        while (!filling.isDone()) {
            Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().endsWith("connection-adder"))
                    .findAny()
                    .ifPresent(adder -> {
                        while (adder.isAlive() && !filling.isDone()) {
                            adder.interrupt();
                            LockSupport.parkNanos(50_000);
                        }
                    });
        }
    }
}
