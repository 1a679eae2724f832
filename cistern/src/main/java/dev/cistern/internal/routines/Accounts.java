package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Syntax;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One {@link Learner} for each view of the catalog. PostgreSQL shows all users the same, and MySQL each its own. */
public final class Accounts {
    private static final int MOST = 32;

    private final LongSupplier clock;

    /** The learners are kept in order of use, so that the least recently used is dropped first. */
    private final Map<String, Learner> byUser = new LinkedHashMap<>(4, 0.75f, true);

    private volatile List<Learner> all = List.of();

    public Accounts(LongSupplier clock) {
        this.clock = clock;
    }

    public synchronized Learner of(Syntax syntax, @Nullable String user) {
        String key = syntax == Syntax.MYSQL && user != null ? user : "";
        Learner learner = byUser.get(key);
        if (learner == null) {
            if (byUser.size() == MOST) {
                byUser.remove(byUser.keySet().iterator().next());
            }
            learner = new Learner(syntax, clock);
            byUser.put(key, learner);
            all = List.copyOf(byUser.values());
        }
        return learner;
    }

    public List<Learner> all() {
        return all;
    }
}
