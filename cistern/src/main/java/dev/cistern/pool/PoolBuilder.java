package dev.cistern.pool;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The settings that every pool has, whatever it holds. Each method throws {@link IllegalArgumentException} for a value
 * out of range. Not for extension outside Cistern.
 *
 * @param <B> the builder's own type
 */
@SuppressWarnings("exports") // The protected members are for Cistern's own two builders.
public abstract class PoolBuilder<B extends PoolBuilder<B>> {
    protected Settings settings = Settings.DEFAULTS;
    protected final List<PoolListener> listeners = new ArrayList<>();

    protected PoolBuilder() {}

    /** Adds a listener. */
    public B listener(PoolListener listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
        return self();
    }

    /** Names the pool in threads, logs and messages. By default one is generated. */
    public B name(String name) {
        return set(PoolSettings.NAME, name);
    }

    /** The most that may be open, opening or closing at once. */
    public B maxSize(int maxSize) {
        return set(PoolSettings.MAX_SIZE, maxSize);
    }

    /** How many to keep open, idle or not. Left unset, it follows a smaller {@code maxSize}. */
    public B minSize(int minSize) {
        return set(PoolSettings.MIN_SIZE, minSize);
    }

    /** How many to open at the start, if more than {@code minSize}. */
    public B initialSize(int initialSize) {
        return set(PoolSettings.INITIAL_SIZE, initialSize);
    }

    /** The most that may be idle; any more are closed on return. No limit by default. */
    public B maxIdle(int maxIdle) {
        return set(PoolSettings.MAX_IDLE, maxIdle);
    }

    /** The most borrowers that may queue behind others; any more fail at once. No limit by default. */
    public B maxWaiters(int maxWaiters) {
        return set(PoolSettings.MAX_WAITERS, maxWaiters);
    }

    /** Replaces one after this many loans. Zero: no limit. */
    public B maxUses(int maxUses) {
        return set(PoolSettings.MAX_USES, maxUses);
    }

    /** The longest that a borrow takes: waiting, connecting and validating. Zero: do not queue behind other borrowers. */
    public B acquireTimeout(Duration acquireTimeout) {
        return set(PoolSettings.ACQUIRE_TIMEOUT, acquireTimeout);
    }

    /** One attempt to open is written off after this. */
    public B connectTimeout(Duration connectTimeout) {
        return set(PoolSettings.CONNECT_TIMEOUT, connectTimeout);
    }

    /** A check, a clean-up on return or a close is aborted after this. */
    public B validationTimeout(Duration validationTimeout) {
        return set(PoolSettings.VALIDATION_TIMEOUT, validationTimeout);
    }

    /** One that proved itself this recently is lent unchecked. Zero: check before every loan. */
    public B validationInterval(Duration validationInterval) {
        return set(PoolSettings.VALIDATION_INTERVAL, validationInterval);
    }

    /** Also checks each one when it is returned, in the background. */
    public B validateOnReturn(boolean validateOnReturn) {
        return set(PoolSettings.VALIDATE_ON_RETURN, validateOnReturn);
    }

    /** Closes those above {@code minSize} that are unused for about this long. Zero: never. */
    public B idleTimeout(Duration idleTimeout) {
        return set(PoolSettings.IDLE_TIMEOUT, idleTimeout);
    }

    /** Replaces each before it is this old, but never during a loan. Zero: never. */
    public B maxLifetime(Duration maxLifetime) {
        return set(PoolSettings.MAX_LIFETIME, maxLifetime);
    }

    /** Checks idle ones at least this often. Zero: never. */
    public B keepAlive(Duration keepAlive) {
        return set(PoolSettings.KEEP_ALIVE, keepAlive);
    }

    /** How long running threads may reuse one ahead of a waiter. Zero gives a strict queue. */
    public B turnLength(Duration turnLength) {
        return set(PoolSettings.TURN_LENGTH, turnLength);
    }

    /** How long closing the pool waits for loans to end before it ends them. */
    public B closeTimeout(Duration closeTimeout) {
        return set(PoolSettings.CLOSE_TIMEOUT, closeTimeout);
    }

    /** While attempts to open are failing, fails borrowers at once instead of at their timeout. */
    public B failFast(boolean failFast) {
        return set(PoolSettings.FAIL_FAST, failFast);
    }

    /** While the pool is paused, fails borrowers at once instead of at their timeout. */
    public B failWhenPaused(boolean failWhenPaused) {
        return set(PoolSettings.FAIL_WHEN_PAUSED, failWhenPaused);
    }

    /** Reports a loan that lasts this long. Zero: never. */
    public B suspectTimeout(Duration suspectTimeout) {
        return set(PoolSettings.SUSPECT_TIMEOUT, suspectTimeout);
    }

    /** Takes back a loan that lasts this long, and closes what was lent. Zero: never. */
    public B abandonTimeout(Duration abandonTimeout) {
        return set(PoolSettings.ABANDON_TIMEOUT, abandonTimeout);
    }

    /** Applies {@code abandonTimeout} only while this share of {@code maxSize} is in use. */
    public B abandonWhenPercentFull(int abandonWhenPercentFull) {
        return set(PoolSettings.ABANDON_WHEN_PERCENT_FULL, abandonWhenPercentFull);
    }

    /** Records a stack trace at each borrow, for reports of leaks and long loans. It costs microseconds. */
    public B traceBorrows(boolean traceBorrows) {
        return set(PoolSettings.TRACE_BORROWS, traceBorrows);
    }

    protected final <V> B set(Setting<V> setting, V value) {
        settings = settings.with(setting, value);
        return self();
    }

    @SuppressWarnings("unchecked")
    private B self() {
        return (B) this;
    }
}
