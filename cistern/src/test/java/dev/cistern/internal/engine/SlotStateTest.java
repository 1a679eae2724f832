package dev.cistern.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlotStateTest {
    private static final int CALLS_TO_WRAP = 1 << 20;

    private final SlotState slot = new SlotState() {};

    @ParameterizedTest
    @ValueSource(ints = {0, CALLS_TO_WRAP - 2, CALLS_TO_WRAP - 1, CALLS_TO_WRAP})
    void runningCallsAreToldWhereverTheCountStands(int earlierCalls) {
        long stamp = lend();
        for (int i = 0; i < earlierCalls; i++) {
            slot.enter(stamp, false);
            slot.exit(0);
        }

        slot.enter(stamp, false);
        slot.enter(stamp, false);
        CompletableFuture.runAsync(() -> slot.exit(0)).join();
        assertThat(slot.isInCall()).isTrue();
        assertThat(slot.tryReturn(stamp, this)).isFalse();
        assertThat(slot.beginReturn(stamp, this, 0)).isFalse();

        slot.exit(0);
        assertThat(slot.isInCall()).isFalse();
        assertThat(slot.loans()).isEqualTo(1);
        assertThat(slot.tryReturn(stamp, this)).isTrue();
    }

    @Test
    void noWayOfEndingALoanLeavesACallCounted() {
        assertThat(slot.beginReturn(afterACall(lend()), this, 0)).isTrue();
        assertThat(slot.tryIdleAfterReturn()).isTrue();
        assertThat(slot.tryHoldIdle(0)).isTrue();
        assertThat(slot.isInCall()).isFalse();

        assertThat(slot.beginReturn(afterACall(lend()), this, 0)).isTrue();
        assertThat(slot.tryHoldAfterReturn()).isTrue();
        slot.idleFromHeld();
        assertThat(slot.tryLend(0, 0, Thread.currentThread())).isTrue();
        assertThat(slot.isInCall()).isFalse();

        assertThat(slot.tryRevoke(afterACall(slot.stamp()))).isTrue();
        assertThat(slot.isInCall()).isFalse();
    }

    private long lend() {
        slot.lendFromHeld(0, Thread.currentThread());
        return slot.stamp();
    }

    private long afterACall(long stamp) {
        assertThat(slot.enter(stamp, false)).isTrue();
        slot.exit(0);
        return stamp;
    }
}
