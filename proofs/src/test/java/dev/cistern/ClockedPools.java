package dev.cistern;

import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;

/** Reaches the constructor that takes a clock, which is not public. */
public final class ClockedPools {
    private ClockedPools() {}

    public static CisternDataSource of(Settings settings, Clock clock) {
        return new CisternDataSource(settings, clock);
    }
}
