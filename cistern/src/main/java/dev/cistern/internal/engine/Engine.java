package dev.cistern.internal.engine;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.PoolListener;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A running pool, as its borrowers see it. The invariants are in {@link Inventory}.
 *
 * <p>A borrower gets a slot, and reads its {@linkplain Slot#stamp stamp} and {@linkplain Slot#takeToken token}. It ends
 * the loan with {@link #tryRelease}; if that declines, with {@link #beginReturn}, its own clean-up and
 * {@link #finishReturn}.
 */
public final class Engine<T> {
    /** Stands for the pool's {@code acquireTimeout}. */
    public static final long DEFAULT_TIMEOUT = -1;

    private static final int LONGEST_NAME = 200;

    final String name;
    final Source<T> source;
    final Threads threads;
    final Events events;
    final PoolTime time;
    final Dispatcher<T> dispatcher;
    final Opener<T> opener;
    final Checker<T> checker;
    final Closer<T> closer;
    final Sharing<T> sharing;
    final Loans<T> loans;
    final Control<T> control;
    final Keeper<T> keeper;

    private final Inventory<T> inventory = new Inventory<>();
    private final Group<T> main = inventory.main;
    private final Queueing<T> queueing;

    volatile Limits limits;

    /** Some option needs to see every loan. While none does, they all cost this one read. */
    private volatile boolean watched;

    /** Starts the keeper, which fills the pool. */
    public Engine<T> start() {
        keeper.start();
        return this;
    }

    public Engine(String name, Source<T> source, Limits limits, Clock clock, List<PoolListener> listeners) {
        this.name = Text.oneLine(name, LONGEST_NAME);
        this.source = source;
        this.limits = limits;
        this.watched = limits.watchesLoans();
        this.threads = new Threads(this.name, clock);
        this.events = new Events(this.name, source.noun(), threads, listeners);
        this.keeper = new Keeper<>(this, inventory);
        this.time = new PoolTime(clock, limits.validationInterval(), keeper::wakeBy);
        this.dispatcher = new Dispatcher<>(this, inventory);
        this.opener = new Opener<>(this, inventory);
        this.checker = new Checker<>(this);
        this.closer = new Closer<>(this, inventory);
        this.sharing = new Sharing<>(this, inventory);
        this.loans = new Loans<>(this, inventory);
        this.control = new Control<>(this, inventory);
        this.queueing = new Queueing<>(this, inventory);
    }

    public String name() {
        return name;
    }

    public PoolTime time() {
        return time;
    }

    public Control<T> control() {
        return control;
    }

    public Events events() {
        return events;
    }

    public Limits limits() {
        return limits;
    }

    /** Borrows for the default key. */
    public Slot<T> acquire(long timeout) throws Refusal {
        Slot<T> slot = main.tryTake(time.coarseTrustedSince(), time.now());
        return lent(slot != null ? slot : acquireSlowly(null, timeout));
    }

    /** Borrows for a key. Equal keys share resources. */
    public Slot<T> acquire(Object key, long timeout) throws Refusal {
        Group<T> group = inventory.keyed.get(key);
        Slot<T> slot = group == null ? null : group.tryTake(time.coarseTrustedSince(), time.now());
        return lent(slot != null ? slot : acquireSlowly(key, timeout));
    }

    /** Ends a loan in one step, if it needs no clean-up and nobody is waiting. */
    public boolean tryRelease(Slot<T> slot, long stamp, Object token) {
        if (inventory.oldest != null || !slot.tryReturn(stamp, token, time.now())) {
            return false;
        }
        rouseOldest();
        return true;
    }

    /** Ends a loan and keeps the slot for its clean-up. Fails if the loan has ended or a call is running. */
    public boolean beginReturn(Slot<T> slot, long stamp, Object token) {
        return slot.beginReturn(stamp, token, time.now());
    }

    /** Lets go of a slot after {@link #beginReturn} and its clean-up. A doubted one is checked at once. */
    public void finishReturn(Slot<T> slot, boolean doubted) {
        if (slot.reportedStamp == slot.stamp()) {
            events.suspectReturned(slot);
        }
        if (!doubted && !watched && !isTurnOver(slot) && slot.tryIdleAfterReturn()) {
            rouseOldest();
        } else {
            placeReturned(slot, doubted);
        }
    }

    /** Has a slot closed as soon as nobody is using it. */
    public void doom(Slot<T> slot, CloseCause cause) {
        long now = dispatcher.lock();
        try {
            dispatcher.doom(slot, cause, now);
        } finally {
            dispatcher.settle(now);
        }
    }

    /** Ends a loan by closing its resource, or by aborting it if a call is running. */
    public void revoke(Slot<T> slot, long stamp, CloseCause cause) {
        long now = dispatcher.lock();
        try {
            closer.revoke(slot, stamp, cause, now);
        } finally {
            dispatcher.settle(now);
        }
    }

    /** Has every resource checked before its next loan. */
    public void suspectAll() {
        time.suspectAll();
    }

    void setLimits(Limits changed) {
        limits = changed;
        watched = changed.watchesLoans();
    }

    private Slot<T> acquireSlowly(@Nullable Object key, long timeout) throws Refusal {
        Group<T> group = key == null ? main : inventory.keyed.get(key);
        if (group != null && time.coarseTrustedSince() == PoolTime.NEVER) {
            long now = time.exact();
            time.noticeSleep(now);
            Slot<T> slot = group.tryTake(time.trustedSince(now), now);
            if (slot != null) {
                return slot;
            }
        }
        return queueing.await(key, timeout == DEFAULT_TIMEOUT ? limits.acquireTimeout() : timeout);
    }

    private Slot<T> lent(Slot<T> slot) {
        if (watched) {
            watch(slot);
        }
        return slot;
    }

    private void watch(Slot<T> slot) {
        slot.borrowedAt = limits.traceBorrows() ? new Throwable("borrowed here") : null;
        slot.soil(slot.stamp());
    }

    /** Running threads may take a slot again and again, which saves a context switch each time, but only for a turn. */
    private boolean isTurnOver(Slot<T> slot) {
        Waiter<T> oldest = inventory.oldest;
        if (oldest == null) {
            return false;
        }
        long turnStart = Math.max(slot.turnStartedAt, oldest.since);
        return time.exact() - turnStart >= limits.turnLength();
    }

    private void rouseOldest() {
        Waiter<T> oldest = inventory.oldest;
        if (oldest != null) {
            oldest.rouse();
        }
    }

    private void placeReturned(Slot<T> slot, boolean doubted) {
        long now = dispatcher.lock();
        try {
            if (!slot.tryHoldAfterReturn()) {
                // The clean-up took so long that the slot was taken away.
                slot.exit(now);
                return;
            }
            Limits current = limits;
            if (slot.loans() >= current.maxUses()) {
                dispatcher.doom(slot, CloseCause.LIFETIME, now);
            } else if (inventory.oldest == null && current.hasTooManyIdle(inventory)) {
                dispatcher.doom(slot, CloseCause.IDLE, now);
            }
            if ((doubted || current.validateOnReturn()) && !slot.isDoomed()) {
                checker.start(slot, now);
            } else {
                dispatcher.offerReturned(slot, now);
            }
        } finally {
            dispatcher.settle(now);
        }
    }
}
