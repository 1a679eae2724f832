package dev.cistern.internal.session;

import dev.cistern.ResetStats;
import dev.cistern.internal.engine.Events;
import dev.cistern.internal.spi.ApplicationFrames;
import dev.cistern.internal.text.Text;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Counts one pool's session resets by their cause, and warns of those that an application would not expect. */
public final class ResetLog {
    /** Causes beyond this many are counted together, and not warned of. */
    private static final int MOST_CAUSES = 100;

    private static final int LONGEST_SQL = 500;

    private final Events events;
    private final Map<String, ResetStats.Cause> causes = new HashMap<>();
    private final Set<String> warnedUnused = new HashSet<>();
    private final AtomicBoolean warnedOfLogins = new AtomicBoolean();

    public ResetLog(Events events) {
        this.events = events;
    }

    /** @param cause masked SQL, or a reason in parentheses */
    void count(String cause, boolean replaced) {
        add(Text.oneLine(cause, LONGEST_SQL), replaced);
        if (replaced && warnedOfLogins.compareAndSet(false, true)) {
            events.warn(
                    "a connection was replaced because its session could not be reset, after: "
                            + Text.oneLine(cause, LONGEST_SQL) + place()
                            + ". Each such loan costs a login. Move what every borrower needs to initSql; resetStats()"
                            + " counts these, and this is not logged again",
                    null);
        }
    }

    /** For a change that was found after its loan. The next such loan is reset in time, so there is nothing to warn of. */
    void countLateReplacement(String maskedSql) {
        add(Text.oneLine(maskedSql, LONGEST_SQL), true);
    }

    /** For a loan that set something up and ran nothing that could use it. */
    public void warnUnused(String maskedSql) {
        String sql = Text.oneLine(maskedSql, LONGEST_SQL);
        if (isFirstUnused(sql)) {
            events.warn(
                    "this SQL was all that its loan ran, so it was undone when the connection was closed: " + sql
                            + place() + ". Run it in one transaction with the SQL that needs it, or move it to initSql"
                            + " or a borrow hook",
                    null);
        }
    }

    public void warnOfAsyncLock() {
        if (isFirstUnused("(a lock)")) {
            events.warn(
                    "a session lock was released when its connection was closed" + place()
                            + ". It was taken on one of the pool's own threads, for which no connection can be kept."
                            + " Keep the connection open for as long as the lock is needed",
                    null);
        }
    }

    public synchronized ResetStats snapshot() {
        List<ResetStats.Cause> sorted = causes.values().stream()
                .sorted(Comparator.comparingLong(ResetStats.Cause::resets).reversed())
                .toList();
        return new ResetStats(
                sorted.stream().mapToLong(ResetStats.Cause::resets).sum(),
                sorted.stream().mapToLong(ResetStats.Cause::replacements).sum(),
                sorted);
    }

    private synchronized void add(String cause, boolean replaced) {
        String key = causes.size() < MOST_CAUSES || causes.containsKey(cause) ? cause : "(other SQL)";
        ResetStats.Cause before = causes.getOrDefault(key, new ResetStats.Cause(key, 0, 0));
        causes.put(key, new ResetStats.Cause(key, before.resets() + 1, before.replacements() + (replaced ? 1 : 0)));
    }

    private synchronized boolean isFirstUnused(String sql) {
        return warnedUnused.size() < MOST_CAUSES && warnedUnused.add(sql);
    }

    private static String place() {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int own = ApplicationFrames.first(stack);
        return own < 0 ? "" : ", at " + ApplicationFrames.place(stack[own]);
    }
}
