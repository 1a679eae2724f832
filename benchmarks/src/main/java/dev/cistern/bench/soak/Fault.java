package dev.cistern.bench.soak;

import dev.cistern.bench.faults.Stage;
import dev.cistern.testkit.net.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/** Something that goes wrong. It has been put right when {@link Strike#run} returns. */
record Fault(String name, Strike strike) {
    interface Strike {
        void run(Stage stage, long millis, Random random) throws Exception;
    }

    static final List<Fault> ALL = List.of(
            new Fault("server restarts", (stage, millis, random) -> {
                stage.server().stop();
                Thread.sleep(millis);
                stage.server().start();
            }),
            new Fault("server crashes", (stage, millis, random) -> {
                stage.server().kill();
                Thread.sleep(millis);
                stage.server().start();
            }),
            new Fault("server turns read-only", (stage, millis, random) -> {
                stage.server().setReadOnly(true);
                Thread.sleep(millis);
                stage.server().setReadOnly(false);
            }),
            new Fault("sessions are killed", (stage, millis, random) -> {
                for (int i = 0; i < 3; i++) {
                    stage.killSessions();
                    Thread.sleep(millis / 3);
                }
            }),
            new Fault("connects are refused", (stage, millis, random) -> {
                stage.proxy().refuseNew();
                stage.proxy().resetExisting();
                healAfter(millis, stage.proxy(), random);
            }),
            new Fault("connects hang", (stage, millis, random) -> {
                stage.proxy().stallNewAfter(random.nextInt(4));
                stage.proxy().resetExisting();
                healAfter(millis, stage.proxy(), random);
            }),
            new Fault("network goes silent", (stage, millis, random) -> {
                stage.proxy().stallNew();
                stage.proxy().stallExisting();
                healAfter(millis, stage.proxy(), random);
            }),
            new Fault("replies are lost", (stage, millis, random) -> {
                stage.proxy().stallReplies();
                Thread.sleep(millis);
                stage.proxy().resetExisting();
            }),
            new Fault("network is slow", (stage, millis, random) -> {
                stage.proxy().delay(Duration.ofMillis(random.nextInt(20, 400)));
                Thread.sleep(millis);
                stage.proxy().delay(Duration.ZERO);
            }),
            new Fault("stacks overflow", Overflows::strike),
            new Fault("pool is drained", (stage, millis, random) -> {
                stage.pool().drain(Duration.ofMillis(millis));
                stage.pool().resume();
            }));

    /** What was held up either arrives late or never. */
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
