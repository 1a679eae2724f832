package dev.cistern.bench.soak;

import dev.cistern.bench.faults.FaultFixture;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * A runaway recursion that makes a request near the end of its stack, so that it overflows in the pool or the driver.
 */
final class Overflows {
    private static final int STACK_BYTES = 256 << 10;

    /** The most stack frames that are left for a request. It is more than a request needs. */
    private static final int MOST_FRAMES_LEFT = 300;

    private final FaultFixture fixture;
    private int framesLeft;

    private Overflows(FaultFixture fixture) {
        this.fixture = fixture;
    }

    static void strike(FaultFixture fixture, long millis, Random random) throws InterruptedException {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        Overflows overflows = new Overflows(fixture);
        Runnable repeat = () -> {
            // The first request has a whole stack, so that no driver class overflows while it is initialised.
            overflows.request();
            do {
                overflows.framesLeft = random.nextInt(MOST_FRAMES_LEFT);
                overflows.descend();
            } while (end - System.nanoTime() > 0);
        };
        Thread thread = new Thread(null, repeat, "soak", STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        thread.join();
    }

    @SuppressWarnings("InfiniteRecursion") // The overflow is the point.
    private void descend() {
        try {
            descend();
        } catch (StackOverflowError e) {
            // Either the recursion has reached the end of the stack, or a request has overflowed.
        }
        if (framesLeft-- == 0) {
            request();
        }
    }

    private void request() {
        try {
            fixture.request("select 1");
        } catch (SQLException | RuntimeException | StackOverflowError e) {
            // This request may fail. The audits say whether any other has suffered.
        }
    }
}
