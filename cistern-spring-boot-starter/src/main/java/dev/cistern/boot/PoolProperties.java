package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import org.springframework.core.env.Environment;

/** A pool's settings, gathered in layers of which the later win. */
final class PoolProperties {
    static final String PREFIX = "spring.datasource.cistern";

    private final String prefix;
    private final Map<String, Map.Entry<String, Object>> byFoldedKey = new LinkedHashMap<>();

    PoolProperties(String prefix) {
        this.prefix = prefix;
    }

    /** The settings of the application's main pool, on top of those translated from its {@link FormerPool}. */
    static PoolProperties of(Environment environment, Properties translated) {
        return new PoolProperties(PREFIX).add(translated).add(PropertyGroup.read(environment, PREFIX));
    }

    /** Only those that are written in Cistern's terms. */
    static PoolProperties own(Environment environment) {
        return new PoolProperties(PREFIX).add(PropertyGroup.read(environment, PREFIX));
    }

    boolean has(String key) {
        return byFoldedKey.containsKey(PropertyGroup.fold(key));
    }

    PoolProperties add(Properties layer) {
        layer.forEach(
                (key, value) -> byFoldedKey.put(PropertyGroup.fold(key.toString()), Map.entry(key.toString(), value)));
        return this;
    }

    /** Unlike {@link #applyTo}, this also refuses sizes that contradict each other. */
    CisternDataSource newPool() {
        return configured(() -> new CisternDataSource(properties()));
    }

    void applyTo(CisternDataSource pool) {
        configured(() -> {
            pool.configure(properties());
            return pool;
        });
    }

    private CisternDataSource configured(Supplier<CisternDataSource> configuration) {
        try {
            CisternDataSource pool = configuration.get();
            Map.Entry<String, Object> password = byFoldedKey.get("password");
            if (password != null) {
                pool.setPassword(password.getValue().toString()); // Untrimmed, as Boot gives it to other pools.
            }
            return pool;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("Under " + prefix + ": " + e.getMessage());
        }
    }

    private Properties properties() {
        Properties properties = new Properties();
        byFoldedKey.values().forEach(entry -> properties.put(entry.getKey(), entry.getValue()));
        return properties;
    }
}
