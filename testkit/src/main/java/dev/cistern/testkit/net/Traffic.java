package dev.cistern.testkit.net;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** What all connections of one proxy share: the counters and the delay. */
final class Traffic {
    // Parking overshoots by the kernel's timer slack and a wake-up, so the end of a delay is spun.
    private static final long SPIN_NANOS = 150_000;

    private volatile long delayNanos;
    private int connectAttempts;
    private int openSockets;
    private int mostOpenAtOnce;
    private long roundTrips;

    void setDelay(Duration delay) {
        delayNanos = delay.toNanos();
    }

    void delayRoundTrip() {
        long end = System.nanoTime() + delayNanos;
        for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
            if (left > SPIN_NANOS) LockSupport.parkNanos(left - SPIN_NANOS);
            else Thread.onSpinWait();
        }
    }

    synchronized void countAttempt() {
        connectAttempts++;
    }

    synchronized void countOpen() {
        mostOpenAtOnce = Math.max(mostOpenAtOnce, ++openSockets);
    }

    synchronized void countClose() {
        openSockets--;
    }

    synchronized void countRoundTrip() {
        roundTrips++;
    }

    synchronized int connectAttempts() {
        return connectAttempts;
    }

    synchronized int openSockets() {
        return openSockets;
    }

    synchronized int mostOpenAtOnce() {
        return mostOpenAtOnce;
    }

    synchronized long roundTrips() {
        return roundTrips;
    }

    synchronized void resetCounters() {
        connectAttempts = 0;
        roundTrips = 0;
        mostOpenAtOnce = openSockets;
    }
}
