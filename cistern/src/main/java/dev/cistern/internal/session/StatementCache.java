package dev.cistern.internal.session;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection's prepared statements that nobody has open, least recently used first. */
public final class StatementCache {
    /** Everything that a statement was made from, including the settings that decide which tables its names mean. */
    public record Key(Class<?> kind, String sql, List<@Nullable Object> options) {
        public static Key of(Class<?> kind, String sql, Object[] arguments, BorrowerSettings settings) {
            List<@Nullable Object> options = new ArrayList<>();
            for (Object argument : arguments) {
                options.add(
                        argument instanceof int[] indexes
                                ? Arrays.toString(indexes)
                                : argument instanceof String[] names ? Arrays.asList(names.clone()) : argument);
            }
            options.add(settings.get(SessionProperty.CATALOG));
            options.add(settings.get(SessionProperty.SCHEMA));
            options.add(settings.get(SessionProperty.HOLDABILITY));
            return new Key(kind, sql, options);
        }
    }

    /** A driver's statement, with the settings that it had when new. */
    public static final class Entry {
        public final Key key;
        public final PreparedStatement raw;
        public boolean hasServed;
        private final int maxRows;
        private final int maxFieldSize;
        private final int fetchSize;
        private final int fetchDirection;
        private final int queryTimeout;

        public Entry(Key key, PreparedStatement raw) throws SQLException {
            this.key = key;
            this.raw = raw;
            maxRows = raw.getMaxRows();
            maxFieldSize = raw.getMaxFieldSize();
            fetchSize = raw.getFetchSize();
            fetchDirection = raw.getFetchDirection();
            queryTimeout = raw.getQueryTimeout();
        }

        /** Closes the results that nobody fetched, which may hold locks or be streaming. */
        public void dropResults() throws SQLException {
            for (int i = 0; raw.getMoreResults() || raw.getUpdateCount() != -1; i++) {
                if (i == MOST_RESULTS) {
                    throw new SQLException("The statement's results do not end");
                }
            }
        }

        /** Sends only what differs, since drivers refuse even their own defaults for settings that they lack. */
        public void reset(boolean sharesQueryTimeout) throws SQLException {
            hasServed = true;
            raw.clearParameters();
            raw.clearBatch();
            raw.clearWarnings();
            if (raw.getMaxRows() != maxRows) {
                raw.setMaxRows(maxRows);
            }
            if (raw.getMaxFieldSize() != maxFieldSize) {
                raw.setMaxFieldSize(maxFieldSize);
            }
            if (raw.getFetchSize() != fetchSize) {
                raw.setFetchSize(fetchSize);
            }
            if (raw.getFetchDirection() != fetchDirection) {
                raw.setFetchDirection(fetchDirection);
            }
            if (!sharesQueryTimeout && raw.getQueryTimeout() != queryTimeout) {
                raw.setQueryTimeout(queryTimeout);
            }
        }
    }

    private static final int MOST_RESULTS = 1000;

    private final int size;
    private final Map<Key, Entry> idle = new LinkedHashMap<>();

    StatementCache(int size) {
        this.size = size;
    }

    /** Takes a statement out of the cache, so that it is never open twice. */
    public synchronized @Nullable Entry take(Key key) {
        return idle.remove(key);
    }

    /** Makes room first, so that if that fails the entry is still the caller's to close. */
    public void put(Entry entry) throws SQLException {
        while (true) {
            Entry displaced;
            synchronized (this) {
                displaced = idle.remove(entry.key);
                if (displaced == null && idle.size() >= size) {
                    displaced = idle.remove(idle.keySet().iterator().next());
                }
                if (displaced == null) {
                    idle.put(entry.key, entry);
                    return;
                }
            }
            displaced.raw.close();
        }
    }

    void clear() throws SQLException {
        List<Entry> all;
        synchronized (this) {
            all = List.copyOf(idle.values());
            idle.clear();
        }
        for (Entry entry : all) {
            entry.raw.close();
        }
    }
}
