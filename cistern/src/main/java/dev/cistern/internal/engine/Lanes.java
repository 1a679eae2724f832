package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.CallSite.LONG_LOAN;

import dev.cistern.internal.engine.CallSite.Pace;
import dev.cistern.pool.ReserveStats;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sorts waiters into quick and slow while the {@link Reserve} is on. Guarded by the engine's lock.
 *
 * <p>A waiter from a quick site stands in its group's queue as ever. Any other is <em>held back</em>: it is in the
 * pool's queue but not in its group's, so nothing is lent, checked or opened for it. Those are <em>admitted</em> to
 * their groups in order, while slow loans and admitted waiters together are fewer than the pool less the reserve.
 *
 * <p>A site must have a loan before it can be known as quick, so one of its waiters is admitted out of turn, as a
 * <em>trial</em>. After a trial that is not quick the next one waits until the slow side has moved, so trials cannot
 * starve it.
 *
 * <p>An admitted waiter whose group fails to open resources may never be served, so it does not count against the slow
 * side. While it waits, the others of its group stay held back, and are passed over.
 */
final class Lanes<T> {
    private static final int MOST_SITES_NAMED = 3;

    /** This many short loans in a row, for each slot, show that the pool is moving freely. */
    private static final int SHORT_LOANS_PER_SLOT = 16;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final CallSiteTable sites = new CallSiteTable();
    private final SiteLoans loans = new SiteLoans(this::ended);
    private final SlowProgress progress;

    private final LinkedQueue<Place> heldBack = new LinkedQueue<>();
    private final LinkedQueue<Place> admitted = new LinkedQueue<>();

    /** The held-back waiters that are in line for a trial, one for each site at most. */
    private final LinkedQueue<Place> candidates = new LinkedQueue<>();

    private @Nullable CallSite onTrial;
    private int reserve;
    private boolean stalled;
    private int shortInARow;
    private boolean foundQuickSite;

    /** Whether a site has become quick, or stopped being so, since the waiters were last sorted. */
    private boolean unsorted;

    Lanes(Engine<T> engine, Inventory<T> inventory, long now) {
        this.engine = engine;
        this.inventory = inventory;
        this.progress = new SlowProgress(now);
    }

    /** Takes in the loans and the waiters that the pool has already. */
    void open(long now) {
        loans.catchUp(inventory.slots(), now);
        for (Waiter<T> waiter : inventory.queue.toList()) {
            enter(waiter, sites.unread, waiter.thread, now);
        }
    }

    /** Lets every waiter that is held back into its group's queue. */
    void close() {
        for (Place place : heldBack.toList()) {
            inventory.joinGroup(place.waiter);
        }
    }

    CallSite siteAt(@Nullable List<StackTraceElement> frames) {
        return frames == null ? sites.unread : sites.at(frames);
    }

    /** Whether a newcomer from this site would go ahead of those that are held back. */
    boolean goesAhead(CallSite site, long now) {
        return site.pace == Pace.QUICK || wantsTrial(site, now);
    }

    /**
     * Gives a place to a waiter that has joined the queue. A borrower that has a loan already is exempt, as that loan
     * cannot end until it is served. So is one that may not wait at all.
     */
    void enter(Waiter<T> waiter, CallSite site, @Nullable Thread borrower, long now) {
        boolean exempt = waiter.policy.impatient() || (borrower != null && engine.loansOf(borrower) > 0);
        Place place = new Place(waiter, site, exempt);
        waiter.place = place;
        if (place.belongsBehind()) {
            place.holdBack();
            if (wantsTrial(site, now)) {
                site.awaitsTrial = true;
                candidates.add(place.inCandidates);
            }
        }
    }

    /** Admits whoever may be admitted now, and says whether any group's queue has changed. */
    boolean admit(long now) {
        loans.catchUp(inventory.slots(), now);
        boolean changed = unsorted;
        if (unsorted) {
            sort(now);
        }
        stalled = false;
        if (heldBack.isEmpty() && admitted.isEmpty()) {
            return changed;
        }
        int maxSize = engine.limits.maxSize();
        int share = maxSize - reserve;
        int slow = loans.countSlow();
        Set<@Nullable Object> failingKeys = new HashSet<>();
        for (Place place : admitted.toList()) {
            slow += weigh(place, failingKeys);
        }
        if (slow + heldBack.size() > maxSize) {
            progress.crowded(now);
        }
        Place next;
        while ((next = heldBack.firstThat(place -> !failingKeys.contains(place.waiter.group.key))) != null) {
            if (slow < share) {
                progress.moved(now);
            } else if (slow < maxSize && hasStalled(next, now)) {
                progress.gaveWay(now);
            } else {
                break;
            }
            next.admit();
            slow += weigh(next, failingKeys);
            onTrial = null;
            changed = true;
        }
        return (slow <= share && startTrial(now)) || changed;
    }

    /** Judges the sites whose loans have grown long, and measures the reserve again. */
    void review(long elapsed, long now) {
        loans.catchUp(inventory.slots(), now);
        sites.fade(elapsed);
        for (CallSite site : loans.sitesWithLongOnes(now)) {
            judge(site, false, now);
        }
        reserve = sites.reserveOf(engine.limits.maxSize(), now);
    }

    /** Whether the pool is moving freely, and no loan, waiter or site might be slow. A no starts the count again. */
    boolean seesOnlyQuickWork(long now) {
        if (shortInARow / SHORT_LOANS_PER_SLOT < engine.limits.maxSize()) {
            return false;
        }
        shortInARow = 0;
        return heldBack.isEmpty()
                && admitted.isEmpty()
                && loans.countSlow() == 0
                && loans.sitesWithLongOnes(now).isEmpty()
                && sites.areAllQuick();
    }

    boolean hasFoundQuickSite() {
        return foundQuickSite;
    }

    int countHeldBack() {
        return heldBack.size();
    }

    @Nullable
    Waiter<T> youngestHeldBack() {
        Place last = heldBack.last();
        return last == null ? null : last.waiter;
    }

    /** Whether a site that is known to be slow is next in line. */
    boolean holdsBackSlowSite() {
        Place next = heldBack.first();
        return next != null && next.site.pace == Pace.SLOW;
    }

    ReserveStats stats() {
        if (reserve == 0 || stalled) {
            return ReserveStats.NONE;
        }
        Set<String> names = new LinkedHashSet<>();
        for (Place place : heldBack.first(Control.MOST_WAITERS_LISTED)) {
            if (names.size() < MOST_SITES_NAMED && place.site.pace == Pace.SLOW && place.site != sites.unread) {
                names.add(sites.nameOf(place.site));
            }
        }
        return new ReserveStats(reserve, heldBack.size(), List.copyOf(names));
    }

    /** What an admitted waiter adds to the slow side. If its group is failing, that is nothing, and its key is noted. */
    private int weigh(Place place, Set<@Nullable Object> failingKeys) {
        KeyGroup<T> group = place.waiter.group;
        if (group.pacer.currentFailure() == null) {
            return 1;
        }
        failingKeys.add(group.key);
        return 0;
    }

    private boolean hasStalled(Place next, long now) {
        long stallsAt = progress.stallsAt(next.waiter, loans.areMostSlowOnesInCalls(), now);
        stalled = now >= stallsAt;
        if (!stalled) {
            engine.keeper.wakeBy(stallsAt);
        }
        return stalled;
    }

    private boolean wantsTrial(CallSite site, long now) {
        return !site.awaitsTrial && site.deservesTrial(now) && !loans.hasOneOf(site);
    }

    private boolean startTrial(long now) {
        for (Place next; onTrial == null && (next = candidates.first()) != null; ) {
            next.stopAwaitingTrial();
            if (wantsTrial(next.site, now)) {
                onTrial = next.site;
                next.admit();
                next.goFirst();
                return true;
            }
        }
        return false;
    }

    private void ended(SiteLoans.Loan loan, long now) {
        long length = now - loan.since();
        shortInARow = length < LONG_LOAN ? shortInARow + 1 : 0;
        if (length >= LONG_LOAN && loan.isSlow()) {
            progress.longLoanEnded(loan.since(), loan.fromReserve(), now);
        }
        CallSite site = loan.site();
        if (site != null) {
            site.loanEnded(length, now);
            judge(site, length < LONG_LOAN, now);
            if (site == onTrial && length < LONG_LOAN) {
                onTrial = null;
            }
        }
    }

    /** A short loan never makes a quick site slow. That limits how often the waiters are sorted. */
    private void judge(CallSite site, boolean afterShortLoan, long now) {
        if (afterShortLoan && site.pace == Pace.QUICK) {
            return;
        }
        Pace found = loans.paceOf(site, Math.max(2, reserve), now);
        unsorted |= (found == Pace.QUICK) != (site.pace == Pace.QUICK);
        foundQuickSite |= found == Pace.QUICK && site != sites.unread;
        site.judged(found, now);
    }

    /** Moves the waiters whose sites have changed sides. Those held back stay in their order of arrival. */
    private void sort(long now) {
        unsorted = false;
        reserve = sites.reserveOf(engine.limits.maxSize(), now);
        for (Waiter<T> waiter : inventory.queue.toList()) {
            Place place = waiter.place;
            if (place == null) {
                continue;
            }
            if (!place.belongsBehind()) {
                place.leave();
                inventory.joinGroup(waiter);
            } else if (place.line != admitted) {
                place.holdBack();
            }
        }
    }

    /** One waiter's site, and where it stands. */
    final class Place {
        private final Waiter<T> waiter;
        private final CallSite site;
        private final boolean exempt;

        private final LinkedQueue.Node<Place> inLine = new LinkedQueue.Node<>(this);
        private final LinkedQueue.Node<Place> inCandidates = new LinkedQueue.Node<>(this);

        /** {@link #heldBack}, {@link #admitted}, or null for a waiter that is quick or exempt. */
        private @Nullable LinkedQueue<Place> line;

        private Place(Waiter<T> waiter, CallSite site, boolean exempt) {
            this.waiter = waiter;
            this.site = site;
            this.exempt = exempt;
        }

        void granted(Slot<T> slot, long now) {
            boolean fromReserve = loans.countSlow() >= engine.limits.maxSize() - reserve;
            loans.began(slot, site, now, fromReserve, now);
        }

        void leave() {
            stopAwaitingTrial();
            moveTo(null);
        }

        private boolean belongsBehind() {
            return !exempt && site.pace != Pace.QUICK;
        }

        private void holdBack() {
            moveTo(heldBack);
            inventory.leaveGroup(waiter);
        }

        private void admit() {
            stopAwaitingTrial();
            moveTo(admitted);
            inventory.joinGroup(waiter);
        }

        /** Behind a long line of quick waiters, a trial would hold up all that depends on its outcome. */
        private void goFirst() {
            waiter.group.waiters.remove(waiter.inGroup);
            waiter.group.waiters.addFirst(waiter.inGroup);
        }

        private void stopAwaitingTrial() {
            if (inCandidates.isLinked()) {
                candidates.remove(inCandidates);
                site.awaitsTrial = false;
            }
        }

        private void moveTo(@Nullable LinkedQueue<Place> next) {
            if (line != null) {
                line.remove(inLine);
            }
            line = next;
            if (next != null) {
                next.add(inLine);
            }
        }
    }
}
