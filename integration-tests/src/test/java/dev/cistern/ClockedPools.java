package dev.cistern;

import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.testkit.FakeClock;

/** Reaches the constructor that takes a clock, for tests of real servers that must move time. */
public final class ClockedPools {
    private ClockedPools() {}

    public static CisternDataSource on(FakeClock clock) {
        return new CisternDataSource(Settings.DEFAULTS, new Clock() {
            @Override
            public long nanoTime() {
                return clock.nanoTime();
            }

            @Override
            public long wallMillis() {
                return clock.wallMillis();
            }

            @Override
            public void parkUntil(long nanoTime) {
                clock.parkUntil(nanoTime);
            }
        });
    }
}
