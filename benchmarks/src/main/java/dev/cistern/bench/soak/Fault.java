package dev.cistern.bench.soak;

import dev.cistern.bench.faults.FaultFixture;
import dev.cistern.testkit.net.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** Something that goes wrong. It has been put right when {@link Strike#run} returns. */
record Fault(String name, Strike strike) {
    interface Strike {
        void run(FaultFixture fixture, long millis, Random random) throws Exception;
    }

    static final List<Fault> ALL = List.of(
            new Fault("server restarts", (fixture, millis, random) -> {
                fixture.server().stop();
                Thread.sleep(millis);
                fixture.server().start();
            }),
            new Fault("server crashes", (fixture, millis, random) -> {
                fixture.server().kill();
                Thread.sleep(millis);
                fixture.server().start();
            }),
            new Fault("server turns read-only", (fixture, millis, random) -> {
                fixture.server().setReadOnly(true);
                Thread.sleep(millis);
                fixture.server().setReadOnly(false);
            }),
            new Fault("sessions are killed", (fixture, millis, random) -> {
                for (int i = 0; i < 3; i++) {
                    fixture.killSessions();
                    Thread.sleep(millis / 3);
                }
            }),
            new Fault("connects are refused", (fixture, millis, random) -> {
                fixture.proxy().refuseNew();
                fixture.proxy().resetExisting();
                healAfter(millis, fixture.proxy(), random);
            }),
            new Fault("connects hang", (fixture, millis, random) -> {
                fixture.proxy().stallNewAfter(random.nextInt(4));
                fixture.proxy().resetExisting();
                healAfter(millis, fixture.proxy(), random);
            }),
            new Fault("network goes silent", (fixture, millis, random) -> {
                fixture.proxy().stallNew();
                fixture.proxy().stallExisting();
                healAfter(millis, fixture.proxy(), random);
            }),
            new Fault("replies are lost", (fixture, millis, random) -> {
                fixture.proxy().stallReplies();
                Thread.sleep(millis);
                fixture.proxy().resetExisting();
            }),
            new Fault("network is slow", (fixture, millis, random) -> {
                fixture.proxy().delay(Duration.ofMillis(random.nextInt(20, 400)));
                Thread.sleep(millis);
                fixture.proxy().delay(Duration.ZERO);
            }),
            new Fault("stacks overflow", Overflows::strike),
            new Fault("pool is drained", (fixture, millis, random) -> {
                fixture.pool().drain(Duration.ofMillis(millis));
                fixture.pool().resume();
            }));

    /** Ends a network fault. At random, the stalled traffic is either delivered late or lost. */
    private static void healAfter(long millis, FaultProxy proxy, Random random) throws InterruptedException {
        Thread.sleep(millis);
        proxy.acceptNew();
        if (random.nextBoolean()) {
            proxy.releaseStalled();
        } else {
            proxy.resetExisting();
        }
    }
}
