package dev.cistern;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.SettingsReader;
import dev.cistern.pool.PoolBuilder;
import java.util.Properties;

/** Builds a {@link CisternDataSource}. */
public final class CisternBuilder extends PoolBuilder<CisternBuilder> {
    CisternBuilder() {}

    /**
     * Gives a pool that opens nothing until its first use or {@link CisternDataSource#start}.
     *
     * @throws IllegalArgumentException if settings contradict each other
     */
    public CisternDataSource build() {
        JdbcSettings.checkTogether(settings);
        CisternDataSource pool = new CisternDataSource(settings);
        listeners.forEach(pool::addListener);
        return pool;
    }

    /** Applies settings given as properties. */
    public CisternBuilder properties(Properties properties) {
        settings = SettingsReader.read(settings, properties);
        return this;
    }

    /** Adds a property to pass to the driver. */
    public CisternBuilder driverProperty(String name, String value) {
        settings = settings.withDriverProperty(name, value);
        return this;
    }

    // The build adds the methods of each setting here, from src/build/settings.txt.
}
