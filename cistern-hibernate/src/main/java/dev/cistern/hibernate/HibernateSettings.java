package dev.cistern.hibernate;

import dev.cistern.CisternDataSource;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** Reads a pool's settings out of Hibernate's. */
final class HibernateSettings {
    private static final String OURS = "hibernate.cistern.";
    private static final String CONNECTION = "hibernate.connection.";
    private static final String JAKARTA = "jakarta.persistence.jdbc.";
    private static final String JAVAX = "javax.persistence.jdbc.";
    private static final String EXPECTS_NO_AUTO_COMMIT = CONNECTION + "provider_disables_autocommit";

    /** Each setting with the standard keys for it. The first one present wins. */
    private static final Map<String, List<String>> STANDARD = Map.of(
            "url", List.of(JAKARTA + "url", CONNECTION + "url", JAVAX + "url"),
            "username", List.of(JAKARTA + "user", CONNECTION + "username", CONNECTION + "user", JAVAX + "user"),
            "driverClassName", List.of(JAKARTA + "driver", CONNECTION + "driver_class", JAVAX + "driver"),
            "password", List.of(JAKARTA + "password", CONNECTION + "password", JAVAX + "password"),
            "transactionIsolation", List.of(CONNECTION + "isolation"),
            "autoCommit", List.of(CONNECTION + "autocommit"),
            "maxSize", List.of(CONNECTION + "pool_size"));

    /** Keys under {@code hibernate.connection.} that are for Hibernate itself. Any other is for the driver. */
    private static final Set<String> NOT_FOR_THE_DRIVER = Set.of(
            "provider_class",
            "provider_disables_autocommit",
            "datasource",
            "handling_mode",
            "acquisition_mode",
            "release_mode",
            "login_timeout",
            "initial_pool_size",
            "min_pool_size",
            "pool_validation_interval",
            "creator_factory_class");

    private HibernateSettings() {}

    static CisternDataSource poolFrom(Map<String, Object> configuration) {
        Properties standard = new Properties();
        STANDARD.forEach((setting, keys) -> keys.stream()
                .filter(key -> configuration.get(key) != null)
                .findFirst()
                .ifPresent(key -> standard.put(setting, String.valueOf(configuration.get(key)))));
        under(CONNECTION, configuration).forEach((key, value) -> {
            if (!NOT_FOR_THE_DRIVER.contains(key) && !isStandard(CONNECTION + key)) {
                standard.put("driver." + key, value);
            }
        });
        // Properties are trimmed, and Hibernate takes a password as it is.
        var builder = CisternDataSource.builder();
        if (standard.remove("password") instanceof String password) {
            builder.password(password);
        }
        CisternDataSource pool = builder.properties(standard)
                .properties(under(OURS, configuration))
                .build();

        if (Boolean.parseBoolean(
                String.valueOf(configuration.get(EXPECTS_NO_AUTO_COMMIT)).strip())) {
            if (Boolean.TRUE.equals(pool.getAutoCommit())) {
                throw new IllegalArgumentException(EXPECTS_NO_AUTO_COMMIT
                        + " is true and so is autoCommit, so no transaction could be rolled back; turn one off");
            }
            pool.setAutoCommit(false);
        }
        return pool;
    }

    private static boolean isStandard(String key) {
        return STANDARD.values().stream().anyMatch(keys -> keys.contains(key));
    }

    private static Properties under(String prefix, Map<String, Object> configuration) {
        Properties found = new Properties();
        // Hibernate passes on whatever its user put in, so a key may be of any type.
        for (Map.Entry<?, ?> entry : configuration.entrySet()) {
            if (entry.getKey() instanceof String key && key.startsWith(prefix) && entry.getValue() != null) {
                found.put(key.substring(prefix.length()), entry.getValue());
            }
        }
        return found;
    }
}
