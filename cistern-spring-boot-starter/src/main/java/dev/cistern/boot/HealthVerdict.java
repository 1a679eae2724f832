package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import dev.cistern.pool.PoolHealth;
import java.util.LinkedHashMap;
import java.util.Map;

/** A pool's health in Actuator's terms. */
record HealthVerdict(String status, Map<String, Object> details) {
    static HealthVerdict of(CisternDataSource pool) {
        PoolHealth health = pool.health();
        // Restarting or withdrawing an instance that is busy, or that can still read, would only make matters worse.
        String status = switch (health.status()) {
            case UP, BUSY, READ_ONLY -> "UP";
            case PAUSED -> "OUT_OF_SERVICE";
            case UNREACHABLE, REJECTED, CLOSED -> "DOWN";
        };
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("state", health.status().name());
        details.put("detail", health.detail());
        return new HealthVerdict(status, details);
    }
}
