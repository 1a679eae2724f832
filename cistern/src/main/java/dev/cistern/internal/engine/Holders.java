package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Says who holds slots, for how long, and where those threads are now. */
final class Holders {
    /** Where a holder was last seen. Reading a stack stops the thread, so one reading serves for a second. */
    record Sighting(long stamp, long at, String where) {}

    private record Loan(Slot<?> slot, @Nullable Thread holder, long since) {}

    private static final int MOST_NAMED = 3;
    private static final int MOST_IN_CYCLE = 8;

    /** Frames that say little about which part of the application holds on. */
    private static final List<String> PLUMBING = List.of(
            "java.",
            "jdk.",
            "sun.",
            "dev.cistern.internal.",
            "dev.cistern.CisternDataSource",
            "dev.cistern.pool.Pool.",
            "org.postgresql.",
            "org.mariadb.",
            "com.mysql.",
            "org.h2.",
            "org.sqlite.",
            "com.microsoft.sqlserver.",
            "oracle.",
            "org.springframework.",
            "org.hibernate.",
            "org.apache.ibatis.",
            "org.mybatis.",
            "org.jooq.",
            "org.jdbi.");

    private Holders() {}

    /** Appends the longest holders, a line each. */
    static void append(StringBuilder text, List<? extends Slot<?>> slots, long now) {
        List<Loan> loans = new ArrayList<>();
        int own = 0;
        for (Slot<?> slot : slots) {
            if (slot.isInUse()) {
                Loan loan = new Loan(slot, slot.holder, slot.changedAt);
                loans.add(loan);
                own += loan.holder() == Thread.currentThread() ? 1 : 0;
            }
        }
        if (own > 0) {
            text.append(" This thread itself holds ").append(own).append('.');
        }
        loans.sort(Comparator.comparingLong(Loan::since));
        for (Loan loan : loans.subList(0, Math.min(MOST_NAMED, loans.size()))) {
            text.append("\n  #").append(loan.slot().id).append(" held for ");
            text.append(Text.duration(now - loan.since())).append(" by ").append(Text.thread(loan.holder()));
            text.append(where(loan, now));
        }
        if (loans.size() > MOST_NAMED) {
            text.append("\n  and ").append(loans.size() - MOST_NAMED).append(" held for less time");
        }
    }

    static String cycle(Map<Thread, ? extends List<? extends Slot<?>>> holdings) {
        StringJoiner cycle = new StringJoiner("; ");
        holdings.entrySet().stream().limit(MOST_IN_CYCLE).forEach(holding -> {
            List<? extends Slot<?>> slots = holding.getValue();
            String more = slots.size() > 1 ? " and " + (slots.size() - 1) + " more," : "";
            cycle.add(Text.thread(holding.getKey()) + " holds #" + slots.get(0).id + more + " and waits");
        });
        if (holdings.size() > MOST_IN_CYCLE) {
            cycle.add((holdings.size() - MOST_IN_CYCLE) + " more threads do the same");
        }
        return cycle.toString();
    }

    private static String where(Loan loan, long now) {
        Slot<?> slot = loan.slot();
        Thread holder = loan.holder();
        if (holder == null) {
            return "";
        }
        Sighting seen = slot.sighting;
        if (seen == null || seen.stamp() != slot.stamp() || now - seen.at() >= PoolTime.SECOND) {
            seen = new Sighting(slot.stamp(), now, describe(holder.getStackTrace()));
            slot.sighting = seen;
        }
        return seen.where();
    }

    private static String describe(StackTraceElement[] stack) {
        if (stack.length == 0) {
            return ", which has ended without closing it";
        }
        for (int i = 0; i < stack.length; i++) {
            String frame = method(stack[i]);
            if (PLUMBING.stream().noneMatch(frame::startsWith)) {
                String inside = i == 0 ? "" : ", in " + method(stack[i - 1]);
                return ", now at " + frame + "(" + stack[i].getFileName() + ":" + stack[i].getLineNumber() + ")"
                        + inside;
            }
        }
        return ", now in " + method(stack[0]) + " with no application code on its stack";
    }

    private static String method(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }
}
