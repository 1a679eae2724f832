package dev.cistern.internal.observe;

import dev.cistern.Execution;
import dev.cistern.SqlStats;
import dev.cistern.StatementListener;
import dev.cistern.internal.engine.PoolTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts and times per masked SQL text, for a bounded number of texts. */
public final class SqlStatistics implements StatementListener {
    private static final class Tally {
        private long executions;
        private long failures;
        private long total;
        private long shortest = Long.MAX_VALUE;
        private long longest;
        private long lastAt;

        synchronized void add(Execution execution, long now) {
            executions++;
            failures += execution.failure() == null ? 0 : 1;
            total += execution.nanos();
            shortest = Math.min(shortest, execution.nanos());
            longest = Math.max(longest, execution.nanos());
            lastAt = now;
        }

        synchronized SqlStats read(String sql, long now) {
            return new SqlStats(
                    sql,
                    executions,
                    failures,
                    Duration.ofNanos(total),
                    Duration.ofNanos(shortest),
                    Duration.ofNanos(longest),
                    Duration.ofNanos(Math.max(0, now - lastAt)));
        }
    }

    private final Map<String, Tally> tallies = new ConcurrentHashMap<>();
    private final PoolTime time;
    private volatile int size;

    public SqlStatistics(PoolTime time) {
        this.time = time;
    }

    @Override
    public void executed(Execution execution) {
        String sql = execution.maskedSql();
        Tally tally = tallies.get(sql);
        if (tally != null) {
            tally.add(execution, time.now());
        } else {
            admit(sql, execution);
        }
    }

    /** Costliest first. */
    public List<SqlStats> snapshot() {
        return read().stream()
                .sorted(Comparator.comparing(SqlStats::total).reversed())
                .toList();
    }

    public void clear() {
        tallies.clear();
    }

    public synchronized void resize(int texts) {
        size = texts;
        trimTo(texts);
    }

    /** Makes room for a tenth at a time, so that texts which never repeat do not each pay for a sort. */
    private synchronized void admit(String sql, Execution execution) {
        if (size == 0) {
            return;
        }
        Tally tally = tallies.get(sql);
        if (tally == null && tallies.size() >= size) {
            trimTo(size - Math.max(1, size / 10));
        }
        tally = tally != null ? tally : new Tally();
        tally.add(execution, time.now());
        tallies.put(sql, tally);
    }

    private void trimTo(int texts) {
        if (tallies.size() > texts) {
            read().stream()
                    .sorted(Comparator.comparing(SqlStats::sinceLast))
                    .skip(texts)
                    .forEach(stale -> tallies.remove(stale.sql()));
        }
    }

    private List<SqlStats> read() {
        long now = time.exact();
        List<SqlStats> all = new ArrayList<>();
        tallies.forEach((sql, tally) -> all.add(tally.read(sql, now)));
        return all;
    }
}
