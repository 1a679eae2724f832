package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.internal.engine.CallSite.Pace;
import dev.cistern.internal.spi.ApplicationFrames;
import dev.cistern.internal.text.Text;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The call sites that have borrowed lately, and how much the quick ones need. Guarded by the engine's lock. */
final class CallSiteTable {
    /** Past this many, a site is forgotten for each new one. */
    static final int MOST_SITES = 512;

    /** A loan's weight falls to about a third in this time. */
    private static final double FADING_TIME = 3.0 * SECOND;

    private static final int LONGEST_NAME = 200;

    /** Stands for the borrowers that were already waiting when sites began to be read. It is judged like any other. */
    final CallSite unread = new CallSite(List.of());

    private final Map<List<StackTraceElement>, CallSite> sites = new LinkedHashMap<>(16, 0.75f, true);

    /** The time over which loans have been added up. It fades as they do. */
    private double period = CallSite.LONG_LOAN;

    CallSite at(List<StackTraceElement> frames) {
        CallSite site = sites.get(frames);
        if (site == null) {
            if (sites.size() >= MOST_SITES) {
                sites.remove(leastMissed().frames);
            }
            site = new CallSite(frames);
            sites.put(frames, site);
        }
        return site;
    }

    /**
     * The quick site that has gone longest without borrowing, since one short trial finds it again. A slow site borrows
     * seldom, and would get a long trial in the reserve each time that it came back. Sites that are not known to be quick
     * are spared only up to half of the table, or those that have stopped borrowing would fill it.
     */
    private CallSite leastMissed() {
        Iterator<CallSite> oldestFirst = sites.values().iterator();
        for (int spared = 0; spared < MOST_SITES / 2; spared++) {
            CallSite site = oldestFirst.next();
            if (site.pace == Pace.QUICK) {
                return site;
            }
        }
        return sites.values().iterator().next();
    }

    boolean areAllQuick() {
        for (CallSite site : sites.values()) {
            if (site.pace != Pace.QUICK) {
                return false;
            }
        }
        return true;
    }

    void fade(long elapsed) {
        double factor = Math.exp(-elapsed / FADING_TIME);
        period = (period + (double) elapsed) * factor;
        unread.fade(factor);
        for (CallSite site : sites.values()) {
            site.fade(factor);
        }
    }

    /**
     * How many resources to keep for the quick sites: their mean number of loans at a time, and one standard deviation
     * of random arrivals on top. A pool of ten or more keeps at least two, so that a trial leaves one.
     */
    int reserveOf(int maxSize, long now) {
        boolean needed = false;
        double load = 0;
        for (CallSite site : sites.values()) {
            if (site.needsReserve(now)) {
                needed = true;
                load += site.fadedTimeHeld() / Math.max(period, (double) CallSite.LONG_LOAN);
            }
        }
        int wanted = Math.max(maxSize < 10 ? 1 : 2, (int) Math.ceil(load + Math.sqrt(load)));
        return needed ? Math.min(wanted, maxSize / 2) : 0;
    }

    /** Names a site by its innermost frame that no quick site has, which passes over a helper that they share. */
    String nameOf(CallSite site) {
        if (site.name == null) {
            List<StackTraceElement> own = new ArrayList<>(site.frames);
            for (CallSite other : sites.values()) {
                if (other.pace == Pace.QUICK) {
                    own.removeAll(other.frames);
                }
            }
            own.addAll(site.frames);
            site.name = own.isEmpty()
                    ? "(no application code)"
                    : Text.oneLine(ApplicationFrames.place(own.get(0)), LONGEST_NAME);
        }
        return site.name;
    }
}
