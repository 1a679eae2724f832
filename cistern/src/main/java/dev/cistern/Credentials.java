package dev.cistern;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one login needs, read as one value so that a user and a password never come from different rotations.
 *
 * @param username the user, or null for the driver's default
 * @param password the secret, or null for none
 * @param driverProperties properties that go with them, on top of the pool's own
 * @param expiresAt when they stop working, or null if they do not
 * @param endsSessions whether connections already open also stop working then
 */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public record Credentials(
        @Nullable String username,
        @Nullable String password,
        Map<String, String> driverProperties,
        @Nullable Instant expiresAt,
        boolean endsSessions) {

    public Credentials {
        driverProperties = Map.copyOf(driverProperties);
    }

    /** Credentials that do not expire. */
    public static Credentials of(@Nullable String username, @Nullable String password) {
        return new Credentials(username, password, Map.of(), null, false);
    }

    public Credentials withDriverProperties(Map<String, String> properties) {
        return new Credentials(username, password, properties, expiresAt, endsSessions);
    }

    /** As a token that opens connections until this time. Those already open are left alone. */
    public Credentials validForLoginUntil(Instant end) {
        return new Credentials(username, password, driverProperties, end, false);
    }

    /** As a lease whose rights end at this time. Connections are replaced before then. */
    public Credentials leasedUntil(Instant end) {
        return new Credentials(username, password, driverProperties, end, true);
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return "Credentials[username=" + username + ", expiresAt=" + expiresAt + "]";
    }
}
