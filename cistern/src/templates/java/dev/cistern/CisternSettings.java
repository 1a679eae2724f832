package dev.cistern;

import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.config.SettingsReader;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link CisternDataSource}, as JavaBean properties. A setter throws {@link IllegalArgumentException}
 * for a value out of range, and {@link IllegalStateException} for a setting that cannot change once the pool has started.
 */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public abstract class CisternSettings {
    CisternSettings() {}

    abstract Settings settings();

    abstract void update(UnaryOperator<Settings> change);

    /** Applies settings given as properties: all of them, or none if one is wrong. */
    public void configure(Properties properties) {
        update(settings -> SettingsReader.read(settings, properties));
    }

    /** A copy of the properties passed to the driver. */
    public Map<String, String> getDriver() {
        return new TreeMap<>(settings().driverProperties());
    }

    /** Replaces the properties passed to the driver. */
    public void setDriver(Map<String, String> properties) {
        update(settings -> settings.withDriverProperties(properties));
    }

    /** Adds a property to pass to the driver. */
    public void addDriverProperty(String name, String value) {
        update(settings -> settings.withDriverProperty(name, value));
    }

    // The build adds the methods of each setting here, from src/build/settings.txt.

    private <T> void set(Setting<T> setting, @Nullable T value) {
        update(settings -> settings.withArgument(setting, value));
    }
}
