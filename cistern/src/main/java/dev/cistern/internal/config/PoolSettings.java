package dev.cistern.internal.config;

import java.util.concurrent.atomic.AtomicInteger;

/** The settings that the engine acts on: the generated constants, and the rules that involve more than one. */
public final class PoolSettings extends PoolConstants {

    private static final AtomicInteger UNNAMED = new AtomicInteger();

    private PoolSettings() {}

    /** Returns {@code minSize}. If it is not set, its default is lowered to fit {@code maxSize} and {@code maxIdle}. */
    public static int minSize(Settings settings) {
        int minSize = settings.require(MIN_SIZE);
        int ceiling = Math.min(settings.require(MAX_SIZE), settings.getOr(MAX_IDLE, Integer.MAX_VALUE));
        return settings.isSet(MIN_SIZE) ? minSize : Math.min(minSize, ceiling);
    }

    /** Returns the settings with a generated pool name, unless they have a name already. */
    public static Settings named(Settings settings) {
        return settings.isSet(NAME) ? settings : settings.with(NAME, "pool-" + UNNAMED.incrementAndGet());
    }

    /** Refuses values that contradict each other. */
    public static void checkTogether(Settings settings) {
        requireAtMost(settings, MIN_SIZE, MAX_SIZE);
        requireAtMost(settings, MIN_SIZE, MAX_IDLE);
        requireAtMost(settings, INITIAL_SIZE, MAX_SIZE);
        requireAtMost(settings, INITIAL_SIZE, MAX_IDLE);
    }

    private static void requireAtMost(Settings settings, Setting<Integer> low, Setting<Integer> high) {
        int limit = settings.getOr(high, Integer.MAX_VALUE);
        if (settings.isSet(low) && settings.require(low) > limit) {
            throw low.refusal(
                    settings.require(low), "it is above " + high + " (" + limit + "); lower one or raise the other");
        }
    }
}
