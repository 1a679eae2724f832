package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.CallSite.LONG_LOAN;

import dev.cistern.internal.engine.CallSite.Pace;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The running loans, each with the site that took it. Guarded by the engine's lock.
 *
 * <p>It sees from a slot's word that a loan has ended, so it need not be told of each way in which one can.
 */
final class SiteLoans {
    /**
     * @param site null if the loan did not come through the queue while sites were being read
     * @param fromReserve whether slow loans filled their side's share when it began
     */
    record Loan(Slot<?> slot, long number, @Nullable CallSite site, long since, boolean fromReserve) {
        boolean isRunning() {
            return slot.isInUse() && slot.loans() == number;
        }

        /** Whether it counts against the slow side's share, as every loan does until its site is known to be quick. */
        boolean isSlow() {
            return site == null || site.pace != Pace.QUICK;
        }
    }

    interface Ending {
        void ended(Loan loan, long now);
    }

    /** A loan that was already running is taken to be no older than this, as it may have been out for days. */
    private static final long OLDEST_FOUND = PoolTime.SECOND;

    private final Map<Slot<?>, Loan> running = new LinkedHashMap<>();
    private final Ending ending;

    SiteLoans(Ending ending) {
        this.ending = ending;
    }

    void began(Slot<?> slot, @Nullable CallSite site, long since, boolean fromReserve, long now) {
        Loan before = running.put(slot, new Loan(slot, slot.loans(), site, since, fromReserve));
        if (before != null) {
            ending.ended(before, now);
        }
    }

    /** Reports the loans that have ended, and takes in those that it has not been told of. */
    void catchUp(List<? extends Slot<?>> slots, long now) {
        for (Iterator<Loan> each = running.values().iterator(); each.hasNext(); ) {
            Loan loan = each.next();
            if (!loan.isRunning()) {
                each.remove();
                ending.ended(loan, now);
            }
        }
        if (running.size() == slots.size()) {
            return;
        }
        for (Slot<?> slot : slots) {
            if (slot.isInUse() && !running.containsKey(slot)) {
                began(slot, null, Math.max(slot.changedAt, now - OLDEST_FOUND), false, now);
            }
        }
    }

    int countSlow() {
        int count = 0;
        for (Loan loan : running.values()) {
            count += loan.isSlow() && loan.isRunning() ? 1 : 0;
        }
        return count;
    }

    boolean areMostSlowOnesInCalls() {
        int lead = 0;
        for (Loan loan : running.values()) {
            if (loan.isSlow()) {
                lead += loan.slot.isInCall() ? 1 : -1;
            }
        }
        return lead > 0;
    }

    boolean hasOneOf(CallSite site) {
        for (Loan loan : running.values()) {
            if (loan.site == site) {
                return true;
            }
        }
        return false;
    }

    Set<CallSite> sitesWithLongOnes(long now) {
        Set<CallSite> sites = new LinkedHashSet<>();
        for (Loan loan : running.values()) {
            if (loan.site != null && now - loan.since >= LONG_LOAN) {
                sites.add(loan.site);
            }
        }
        return sites;
    }

    /** A site is slow if its loans average long, or, whatever its past, if {@code tooMany} long ones are running. */
    Pace paceOf(CallSite site, int tooMany, long now) {
        int count = 0;
        int longOnes = 0;
        long sumOfAges = 0;
        for (Loan loan : running.values()) {
            if (loan.site == site) {
                count++;
                longOnes += now - loan.since >= LONG_LOAN ? 1 : 0;
                sumOfAges += now - loan.since;
            }
        }
        return longOnes >= tooMany || site.averagesLong(count, sumOfAges) ? Pace.SLOW : Pace.QUICK;
    }
}
