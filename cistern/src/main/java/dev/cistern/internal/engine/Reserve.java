package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.CallSite.LONG_LOAN;
import static dev.cistern.internal.engine.PoolTime.NEVER;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.internal.spi.ApplicationFrames;
import dev.cistern.pool.ReserveStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps part of the pool for quick borrowers while slow ones would take all of it. This class switches that on and off,
 * and reports it; {@link Lanes} does the sorting. Guarded by the engine's lock, except where a method says otherwise.
 *
 * <p>Telling borrowers apart takes a stack walk, so the reserve is off until a sweep finds long loans holding most of a
 * pool that has waiters. While it is on, every borrow goes through the queue and every return takes the lock.
 */
final class Reserve<T> {
    /** The frames that make a call site. One would not do, as a shared helper borrows for everyone. */
    private static final int SITE_FRAMES = 8;

    private static final long REVIEW_PERIOD = LONG_LOAN;

    /** How long it stays on after a sweep has found cause. That may have been no more than a pause of the JVM. */
    private static final long TRY_FOR = SECOND;

    /** How long it stays on after it last held a slow site back, since what it has learnt is lost when it goes off. */
    private static final long LINGER = 10 * SECOND;

    private static final long LOG_EVERY = 60 * SECOND;

    /** With this many waiters, reading and sorting their sites takes a noticeable part of a processor. */
    private static final int FLOOD = 10_000;

    private static final int SAMPLE_EVERY = 64;

    private final Engine<T> engine;
    private final Inventory<T> inventory;

    /** Null while the reserve is off. */
    private volatile @Nullable Lanes<T> lanes;

    /** Whether only a sample of the borrowers' sites is being read. */
    private volatile boolean sampling;

    /** Racy on purpose: a miscount only changes which borrower is sampled. */
    private int passedOver;

    private long onUntil;
    private boolean heldBackSlowSite;
    private long reviewedAt;
    private List<String> announced = List.of();
    private long loggedAt = -NEVER;
    private boolean logged;

    Reserve(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
    }

    /** Needs no lock. */
    boolean isOn() {
        return lanes != null;
    }

    @Nullable
    Lanes<T> lanes() {
        return lanes;
    }

    /**
     * The calling borrower's site, or null if it is not read. It must be called without the lock.
     *
     * <p>While a stall lasts, nothing is known of any site, and a sample of a {@link #FLOOD} finds enough candidates for a
     * trial. Once slow sites are being held back every site is read, or a rare quick one would seldom be noticed.
     */
    @Nullable
    List<StackTraceElement> readSite() {
        boolean reads = isOn() && (!sampling || ++passedOver % SAMPLE_EVERY == 0);
        return reads ? ApplicationFrames.callingThePool(SITE_FRAMES) : null;
    }

    /**
     * See {@link Lanes#admit}. If a mere stall has left a {@link #FLOOD} of waiters, the reserve goes off here so as not to
     * slow them. With fewer it stays on, since that is how it catches a site that stalls again and again.
     */
    boolean admit(long now) {
        Lanes<T> current = lanes;
        if (current == null) {
            return false;
        }
        boolean changed = current.admit(now);
        boolean floodAfterStall = inventory.waiting() >= FLOOD && !heldBackSlowSite;
        sampling = floodAfterStall && !current.hasFoundQuickSite();
        if (floodAfterStall && current.seesOnlyQuickWork(now)) {
            forget();
        }
        return changed;
    }

    /** Switches the reserve on or off as the pool needs, and returns when it wants the next sweep. */
    long sweep(long now) {
        engine.assertLocked();
        if (isAllowed() && isClogged(now)) {
            onUntil = Math.max(onUntil, now + TRY_FOR);
            if (lanes == null) {
                switchOn(now);
            }
        }
        Lanes<T> current = lanes;
        if (current == null) {
            return NEVER;
        }
        if (now - reviewedAt >= REVIEW_PERIOD) {
            current.review(now - reviewedAt, now);
            reviewedAt = now;
            if (current.holdsBackSlowSite()) {
                onUntil = now + LINGER;
                heldBackSlowSite = true;
            }
            announce(current.stats(), now);
        }
        if (now >= onUntil || !isAllowed()) {
            current.close();
            forget();
            return NEVER;
        }
        return reviewedAt + REVIEW_PERIOD;
    }

    /** Switches off without trusting anything that the lanes hold. The caller puts the waiters back in their groups. */
    void forget() {
        engine.assertLocked();
        lanes = null;
        onUntil = 0;
        heldBackSlowSite = false;
        sampling = false;
        announced = List.of();
        for (Waiter<T> waiter : inventory.queue.toList()) {
            waiter.place = null;
        }
        engine.refresh();
    }

    ReserveStats stats() {
        Lanes<T> current = lanes;
        return current == null ? ReserveStats.NONE : current.stats();
    }

    /** What the reserve is doing, for the log and for a failed borrow. */
    String describe(ReserveStats stats) {
        String from = stats.slowSites().isEmpty() ? "" : " from " + String.join(", ", stats.slowSites());
        return stats.size() + " of " + engine.limits.maxSize() + " " + engine.source.noun()
                + "s are reserved for quick loans, which holds back " + stats.heldBack() + " slow "
                + (stats.heldBack() == 1 ? "borrower" : "borrowers") + from;
    }

    private void switchOn(long now) {
        Lanes<T> opened = new Lanes<>(engine, inventory, now);
        lanes = opened;
        reviewedAt = now;
        logged = false;
        engine.refresh();
        opened.open(now);
    }

    private boolean isAllowed() {
        Limits limits = engine.limits;
        return limits.reserveForQuickLoans() && limits.maxSize() > 1 && inventory.mode == PoolMode.OPEN;
    }

    /** A running loan is on average halfway through, so one of half the length counts as long here. */
    private boolean isClogged(long now) {
        Waiter<T> oldest = inventory.oldest;
        if (oldest == null || now - oldest.since < LONG_LOAN) {
            return false;
        }
        int longOnes = 0;
        for (Slot<T> slot : inventory.slots()) {
            longOnes += slot.isInUse() && now - slot.changedAt >= LONG_LOAN / 2 ? 1 : 0;
        }
        return longOnes > engine.limits.maxSize() / 2;
    }

    private void announce(ReserveStats stats, long now) {
        if (stats.slowSites().isEmpty()) {
            return;
        }
        if (!announced.containsAll(stats.slowSites())) {
            announced = stats.slowSites();
            engine.events.tell(listener -> listener.heldBack(stats));
        }
        if (!logged && now - loggedAt >= LOG_EVERY) {
            logged = true;
            loggedAt = now;
            engine.events.warn(
                    "long loans would take the whole pool, so " + describe(stats)
                            + ". Shorten those loans, or raise maxSize",
                    null);
        }
    }
}
