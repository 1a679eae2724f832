package dev.cistern.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class FakeClockTest {
    private final FakeClock clock = new FakeClock();

    @Test
    void advanceReturnsOnceTheWokenThreadHasDoneItsWork() throws InterruptedException {
        var ticks = new AtomicInteger();
        long start = clock.nanoTime();
        Runnable ticker = () -> {
            while (!Thread.currentThread().isInterrupted()) {
                long next = start + TimeUnit.SECONDS.toNanos(ticks.get() + 1L);
                if (clock.nanoTime() - next >= 0) ticks.incrementAndGet();
                else clock.parkUntil(next);
            }
        };
        Thread thread = VirtualThreads.available() ? VirtualThreads.factory().newThread(ticker) : new Thread(ticker);
        thread.start();
        clock.awaitSleepers(1);
        for (int second = 1; second <= 50; second++) {
            clock.advance(Duration.ofSeconds(1));
            assertThat(ticks).hasValue(second);
        }
        assertThat(clock.nanoTime()).isNegative();
        thread.interrupt();
        thread.join();
        assertThat(clock.sleepers()).isZero();
    }

    @Test
    void aPassedDeadlineOrAnEarlierUnparkDoesNotBlock() {
        clock.parkUntil(clock.nanoTime());
        LockSupport.unpark(Thread.currentThread());
        clock.parkUntil(clock.nanoTime() + 1);
        assertThat(clock.parks()).isEqualTo(2);
    }

    @Test
    void wallTimeJumpsAlone() {
        long nanos = clock.nanoTime();
        long wall = clock.wallMillis();
        clock.jumpWall(Duration.ofSeconds(-1));
        assertThat(clock.wallMillis()).isEqualTo(wall - 1000);
        assertThat(clock.nanoTime()).isEqualTo(nanos);
    }
}
