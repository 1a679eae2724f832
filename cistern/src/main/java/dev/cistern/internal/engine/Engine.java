package dev.cistern.internal.engine;

import dev.cistern.internal.text.Text;
import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.PoolListener;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A running pool, as its borrowers see it. The package's documentation has an overview and the invariants.
 *
 * <p>A borrower gets a slot, and reads its {@linkplain Slot#stamp stamp} and {@linkplain Slot#takeToken token}. It ends
 * the loan with {@link #tryRelease}; if that declines, with {@link #beginReturn}, its own clean-up and
 * {@link #finishReturn}.
 */
public final class Engine<T> {
    /** Stands for the pool's {@code acquireTimeout}. */
    public static final long DEFAULT_TIMEOUT = -1;

    /** The {@code stays} argument of a borrower that never leaves the queue for another pool. */
    public static final BooleanSupplier STAYS = () -> true;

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
    final KeyBalancer<T> keyBalancer;
    final LeakDetector<T> leakDetector;
    final Control<T> control;
    final Keeper<T> keeper;
    final WaitQueue<T> waitQueue;
    final DeadlockDetector<T> deadlockDetector;
    final DeferredActions deferred = new DeferredActions(this);
    final LoanObserver loanObserver = new LoanObserver(this);
    final Capacity<T> capacity = new Capacity<>(this);

    private final Inventory<T> inventory = new Inventory<>(capacity);
    final Reserve<T> reserve = new Reserve<>(this, inventory);
    private final TurnPolicy<T> turns = new TurnPolicy<>(this, inventory);
    private final KeyGroup<T> main = inventory.main;
    private final @Nullable Slot<T>[] mainHints = main.hints;

    volatile Limits limits;

    /** Added to each resource's number. */
    long idBase;

    /**
     * Whether the reserve, an option or a listener needs to see every loan. While none does, all of them together cost a borrow only
     * the read of this field. It is not volatile, so a change may be seen late.
     */
    private boolean observed;

    private boolean watchesActivity;

    public Engine(String name, Source<T> source, Limits limits, Clock clock, List<PoolListener> listeners) {
        this.name = Text.oneLine(name, LONGEST_NAME);
        this.source = source;
        this.limits = limits;
        this.threads = new Threads(this.name, clock, limits.maxSize());
        this.events = new Events(this.name, source.noun(), threads, listeners);
        this.keeper = new Keeper<>(this, inventory);
        this.time = new PoolTime(clock, limits.validationInterval(), keeper::wakeBy);
        this.dispatcher = new Dispatcher<>(this, inventory, clock);
        this.opener = new Opener<>(this, inventory);
        this.checker = new Checker<>(this);
        this.closer = new Closer<>(this, inventory);
        this.keyBalancer = new KeyBalancer<>(this, inventory);
        this.leakDetector = new LeakDetector<>(this, inventory);
        this.control = new Control<>(this, inventory);
        this.waitQueue = new WaitQueue<>(this, inventory);
        this.deadlockDetector = new DeadlockDetector<>(this, inventory);
        refresh();
    }

    /** Starts the keeper, which fills the pool. */
    public Engine<T> start() {
        keeper.start();
        EagerInitializer.runOnce(events);
        return this;
    }

    public String name() {
        return name;
    }

    /**
     * Numbers the resources from this base, for an engine that shares its listeners with others. Call it before
     * {@link #start}.
     */
    public void numberFrom(long base) {
        idBase = base;
    }

    /** Makes an unstarted thread that is named after the pool. Closing the pool waits for it. */
    public Thread newThread(String role, Runnable task) {
        return threads.newThread(role, task);
    }

    /** Runs a job that may block on a worker thread. The caller must limit how many of its jobs run at once. */
    public void work(Runnable job) {
        if (!threads.workOrKeep(job)) {
            keeper.wakeBy(time.exact() + Keeper.HURRIED_SWEEP);
        }
    }

    /** Runs a step of an asynchronous borrow, which may block, on the threads for continuations. */
    public void continueAsync(Runnable step) {
        threads.complete(true, step);
        keeper.wakeBy(time.now() + AsyncExecutor.PATIENCE);
    }

    public boolean isOwnThread(Thread thread) {
        return threads.owns(thread);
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

    public boolean watchesActivity() {
        return watchesActivity;
    }

    /**
     * The fast path: lends the slot that this thread had last, if that is idle and has a recent proof of life. It takes
     * no lock and reads no clock.
     */
    public @Nullable Slot<T> tryAcquire() {
        PoolTime published = time;
        Thread thread = Thread.currentThread();
        Slot<T> hinted = mainHints[(int) thread.getId() & (KeyGroup.MAIN_HINTS - 1)];
        boolean unobserved = !observed;
        long now = published.coarse();
        return hinted != null
                        && unobserved
                        && now != PoolTime.WITHDRAWN
                        && hinted.tryLend(published.coarseTrustedSince(), now, thread)
                ? hinted
                : null;
    }

    /** Borrows for a key, null being the default one. Equal keys share resources. */
    public Slot<T> acquire(@Nullable Object key, long timeout) throws Refusal {
        return acquire(key, timeout, STAYS);
    }

    /**
     * Borrows, and asks {@code stays} before each park whether to go on waiting. A borrower that leaves gets a refusal,
     * which is neither counted nor reported.
     */
    public Slot<T> acquire(@Nullable Object key, long timeout, BooleanSupplier stays) throws Refusal {
        Slot<T> slot = acquireAtHand(key);
        return slot != null ? slot : waitQueue.await(key, timeout, stays);
    }

    /** Borrows only if that needs no waiting at all. While the reserve is on, only the queue can tell. */
    public @Nullable Slot<T> acquireAtHand(@Nullable Object key) {
        return reserve.isOn() ? null : observe(tryTake(key));
    }

    /** Borrows an idle resource however old its proof of life, for a caller whose own use of it is the check. */
    public @Nullable Slot<T> acquireUnchecked() {
        return inventory.mode == PoolMode.OPEN ? observe(main.tryTake(Long.MIN_VALUE, time.exact())) : null;
    }

    private @Nullable Slot<T> observe(@Nullable Slot<T> slot) {
        if (slot != null) {
            try {
                loanObserver.began(slot, null);
            } catch (Error e) {
                slot.hitByError = true;
                throw e;
            }
        }
        return slot;
    }

    /**
     * Joins the queue without blocking, and returns a task that leaves it. A borrower that leaves too late still gets a
     * slot.
     */
    public Runnable acquireAsync(@Nullable Object key, long timeout, AsyncBorrower<T> borrower) {
        return waitQueue.awaitAsync(key, timeout, borrower);
    }

    /** Ends a loan in one step, if it needs no clean-up and nobody is waiting. */
    public boolean tryRelease(Slot<T> slot, long stamp, Object token) {
        if (inventory.oldest != null || !slot.tryReturn(stamp, token)) {
            return false;
        }
        if (inventory.oldest != null) {
            turns.wakeOldest();
        }
        return true;
    }

    /** Ends a loan and keeps the slot for its clean-up. Fails if the loan has ended or a call is running. */
    public boolean beginReturn(Slot<T> slot, long stamp, Object token) {
        return slot.beginReturn(stamp, token, time.now());
    }

    /**
     * Lets go of a slot after {@link #beginReturn} and its clean-up. If {@code doubted}, the resource is checked at
     * once.
     */
    public void finishReturn(Slot<T> slot, boolean doubted) {
        loanObserver.ended(slot, slot.stamp());
        if (doubted || slot.hitByError || limits.inspectsReturns() || reserve.isOn() || !turns.tryLeaveIdle(slot)) {
            dispatcher.handOver(now -> placeReturned(slot, doubted, now));
        }
    }

    /** Ends a {@linkplain Slot#fence fenced} loan and begins another, with no clean-up between. False if it has ended. */
    public boolean relend(Slot<T> slot, long fenced) {
        long first = slot.ownStamp();
        if (!slot.tryRelend(fenced)) {
            return false;
        }
        try {
            loanObserver.ended(slot, first);
            loanObserver.began(slot, null);
        } catch (Error e) {
            slot.hitByError = true;
            throw e;
        }
        return true;
    }

    /** Has a slot closed as soon as nobody is using it. */
    public void closeWhenFree(Slot<T> slot, CloseCause cause) {
        try {
            dispatcher.change(now -> dispatcher.closeWhenFree(slot, cause, now));
        } catch (Error e) {
            slot.hitByError = true;
            dispatcher.damaged = true;
            throw e;
        }
    }

    /**
     * Ends a loan by closing its resource, or by aborting it if a call is running. With {@link CloseCause#ERROR} it always
     * aborts, and also ends a loan that has been fenced or is being returned.
     */
    public void revoke(Slot<T> slot, long stamp, CloseCause cause) {
        try {
            dispatcher.change(now -> closer.revoke(slot, stamp, cause, now));
        } catch (Error e) {
            slot.unfinishedReturn = stamp;
            dispatcher.damaged = true;
            throw e;
        }
    }

    /** The number of resources on loan that this thread was the last to use. */
    public int loansOf(Thread thread) {
        int count = 0;
        for (Slot<T> slot : inventory.slots()) {
            count += slot.holder == thread && slot.isInUse() ? 1 : 0;
        }
        return count;
    }

    /** The number of loans and waiters. It takes no lock, so it may be a moment out of date. */
    public int load() {
        return inventory.inUse() + inventory.waiting();
    }

    /** Has the keeper ask the source for debts no later than this time. */
    public void collectDebtsBy(long time) {
        keeper.wakeBy(time);
    }

    /** Has a worker pay the debt of a slot that has just been returned, so that the next borrower takes another slot. */
    public void collectDebtNow(Slot<T> slot) {
        dispatcher.change(now -> {
            if (slot.tryHoldIdle(0)) {
                checker.startPayment(slot, now);
            }
        });
    }

    public boolean hasWaiters() {
        return inventory.oldest != null;
    }

    /** Has every resource checked before its next loan. */
    public void suspectAll() {
        time.suspectAll();
    }

    /** Takes note of a change in the limits, the listeners or the reserve. */
    public synchronized void refresh() {
        loanObserver.listen(events.listeners());
        observed = loanObserver.isOn() || reserve.isOn();
        watchesActivity = limits.watchesActivity();
    }

    /** Begins each method through which one guarded class enters another. It does nothing unless assertions are on. */
    void assertLocked() {
        assert Thread.holdsLock(dispatcher) : "The engine's lock is not held";
    }

    void setLimits(Limits changed) {
        assertLocked();
        limits = changed;
        refresh();
    }

    boolean isObserved() {
        return observed;
    }

    private @Nullable Slot<T> tryTake(@Nullable Object key) {
        KeyGroup<T> group = key == null ? main : inventory.keyed.get(key);
        if (group == null) {
            return null;
        }
        long trustedSince = time.coarseTrustedSince();
        long now = time.coarse();
        if (trustedSince == PoolTime.NEVER || now == PoolTime.WITHDRAWN) {
            now = time.beforeLoan();
            trustedSince = time.trustedSince(now);
        }
        return group.tryTake(trustedSince, now);
    }

    private void placeReturned(Slot<T> slot, boolean doubted, long now) {
        if (!slot.tryHoldAfterReturn()) {
            // The clean-up took so long that the slot was taken away.
            slot.exit(now);
            return;
        }
        Limits current = limits;
        if (slot.hitByError) {
            dispatcher.closeWhenFree(slot, CloseCause.ERROR, now);
        } else if (slot.loans() >= current.maxUses()) {
            dispatcher.closeWhenFree(slot, CloseCause.LIFETIME, now);
        } else if (inventory.oldest == null && inventory.hasMoreIdleThan(current.maxIdle())) {
            dispatcher.closeWhenFree(slot, CloseCause.IDLE, now);
        }
        if ((doubted || current.validateOnReturn()) && !slot.isMarkedForClose()) {
            checker.start(slot, CheckOccasion.RETURN, now);
        } else {
            dispatcher.offerReturned(slot, now);
        }
    }
}
