package dev.cistern.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The settings that the engine acts on. */
public final class PoolSettings {
    public static final Setting<String> NAME = Setting.of("name", String.class, null);
    public static final Setting<Integer> MAX_SIZE =
            Setting.of("maxSize", Integer.class, 10).positive().live();
    public static final Setting<Integer> MIN_SIZE =
            Setting.of("minSize", Integer.class, 2).live();
    public static final Setting<Integer> INITIAL_SIZE = Setting.of("initialSize", Integer.class, 0);
    public static final Setting<Integer> MAX_IDLE =
            Setting.of("maxIdle", Integer.class, null).live();
    public static final Setting<Integer> MAX_WAITERS =
            Setting.of("maxWaiters", Integer.class, null).live();
    public static final Setting<Integer> MAX_USES =
            Setting.of("maxUses", Integer.class, 0).live();
    public static final Setting<Duration> ACQUIRE_TIMEOUT =
            Setting.of("acquireTimeout", Duration.class, Duration.ofSeconds(30)).live();
    public static final Setting<Duration> CONNECT_TIMEOUT = Setting.of(
                    "connectTimeout", Duration.class, Duration.ofSeconds(10))
            .positive()
            .live();
    public static final Setting<Duration> VALIDATION_TIMEOUT = Setting.of(
                    "validationTimeout", Duration.class, Duration.ofSeconds(3))
            .positive()
            .live();
    public static final Setting<Duration> VALIDATION_INTERVAL = Setting.of(
                    "validationInterval", Duration.class, Duration.ofMillis(500))
            .live();
    public static final Setting<Boolean> VALIDATE_ON_RETURN =
            Setting.of("validateOnReturn", Boolean.class, false).live();
    public static final Setting<Duration> IDLE_TIMEOUT =
            Setting.of("idleTimeout", Duration.class, Duration.ofMinutes(10)).live();
    public static final Setting<Duration> MAX_LIFETIME =
            Setting.of("maxLifetime", Duration.class, Duration.ofMinutes(30)).live();
    public static final Setting<Duration> KEEP_ALIVE =
            Setting.of("keepAlive", Duration.class, Duration.ofMinutes(2)).live();
    public static final Setting<Duration> TURN_LENGTH =
            Setting.of("turnLength", Duration.class, Duration.ofMillis(2)).live();
    public static final Setting<Duration> CLOSE_TIMEOUT =
            Setting.of("closeTimeout", Duration.class, Duration.ofSeconds(5)).live();
    public static final Setting<Boolean> FAIL_FAST =
            Setting.of("failFast", Boolean.class, false).live();
    public static final Setting<Boolean> FAIL_WHEN_PAUSED =
            Setting.of("failWhenPaused", Boolean.class, false).live();
    public static final Setting<Duration> SUSPECT_TIMEOUT =
            Setting.of("suspectTimeout", Duration.class, Duration.ZERO).live();
    public static final Setting<Duration> ABANDON_TIMEOUT =
            Setting.of("abandonTimeout", Duration.class, Duration.ZERO).live();
    public static final Setting<Integer> ABANDON_WHEN_PERCENT_FULL =
            Setting.of("abandonWhenPercentFull", Integer.class, 0).atMost(100).live();
    public static final Setting<Boolean> TRACE_BORROWS =
            Setting.of("traceBorrows", Boolean.class, false).live();
    public static final Setting<Boolean> ACTIVITY_RESETS_HOLD =
            Setting.of("activityResetsHold", Boolean.class, false).live();
    public static final Setting<Duration> IDLE_IN_TRANSACTION_TIMEOUT = Setting.of(
                    "idleInTransactionTimeout", Duration.class, Duration.ZERO)
            .live();
    public static final Setting<Duration> DEADLOCK_TIMEOUT =
            Setting.of("deadlockTimeout", Duration.class, Duration.ZERO).live();

    static final List<Setting<?>> ALL = List.of(
            NAME,
            MAX_SIZE,
            MIN_SIZE,
            INITIAL_SIZE,
            MAX_IDLE,
            MAX_WAITERS,
            MAX_USES,
            ACQUIRE_TIMEOUT,
            CONNECT_TIMEOUT,
            VALIDATION_TIMEOUT,
            VALIDATION_INTERVAL,
            VALIDATE_ON_RETURN,
            IDLE_TIMEOUT,
            MAX_LIFETIME,
            KEEP_ALIVE,
            TURN_LENGTH,
            CLOSE_TIMEOUT,
            FAIL_FAST,
            FAIL_WHEN_PAUSED,
            SUSPECT_TIMEOUT,
            ABANDON_TIMEOUT,
            ABANDON_WHEN_PERCENT_FULL,
            TRACE_BORROWS,
            ACTIVITY_RESETS_HOLD,
            IDLE_IN_TRANSACTION_TIMEOUT,
            DEADLOCK_TIMEOUT);

    private static final AtomicInteger UNNAMED = new AtomicInteger();

    private PoolSettings() {}

    public static int minSize(Settings settings) {
        int minSize = settings.require(MIN_SIZE);
        int ceiling = Math.min(settings.require(MAX_SIZE), settings.getOr(MAX_IDLE, Integer.MAX_VALUE));
        return settings.isSet(MIN_SIZE) ? minSize : Math.min(minSize, ceiling);
    }

    /** The settings with a name, generated if need be. */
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
