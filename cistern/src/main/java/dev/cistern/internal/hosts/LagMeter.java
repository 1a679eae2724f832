package dev.cistern.internal.hosts;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Measures replicas' lag by remembering where the primary's log stood, and when. A replica that has reached such a
 * position has all that was committed by then. So an idle primary causes no lag, a stalled link does, and no two
 * servers' clocks are compared.
 */
final class LagMeter {
    private static final int MOST_SAMPLES = 4096;

    private final TreeMap<Long, Long> timeByPosition = new TreeMap<>();
    private @Nullable Host source;

    void sample(Host primary, RoleAnswer answer) {
        Long position = answer.position();
        if (position == null) {
            return;
        }
        if (primary != source) {
            source = primary;
            timeByPosition.clear();
        }
        timeByPosition.tailMap(position, false).clear();
        timeByPosition.put(position, answer.askedAt());
        if (timeByPosition.size() > MOST_SAMPLES) {
            timeByPosition.pollFirstEntry();
        }
    }

    /** The latest time up to which the replica is known to have every commit, or null if none is known. */
    @Nullable
    Long completeAsOf(RoleAnswer replica) {
        Map.Entry<Long, Long> reached =
                replica.position() == null ? null : timeByPosition.floorEntry(replica.position());
        return reached == null ? null : reached.getValue();
    }
}
