package dev.cistern.internal.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values that a user has set, each within its range. Immutable. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Map.of(), Map.of());

    private final Map<Setting<?>, Object> values;
    private final Map<String, String> driverProperties;

    private Settings(Map<Setting<?>, Object> values, Map<String, String> driverProperties) {
        this.values = values;
        this.driverProperties = driverProperties;
    }

    /** Returns a copy with this value, which must be in range. Null restores the default. */
    public <T> Settings with(Setting<T> setting, @Nullable T value) {
        Map<Setting<?>, Object> changed = new HashMap<>(values);
        if (value == null) {
            changed.remove(setting);
        } else {
            setting.check(value);
            changed.put(setting, value);
        }
        return new Settings(changed, driverProperties);
    }

    /** Takes the argument of a setter or a builder method. Text is read as in properties, unless the setting is verbatim. */
    public <T> Settings withArgument(Setting<T> setting, @Nullable T value) {
        return value instanceof String && !setting.isVerbatim() ? withAny(setting, value) : with(setting, value);
    }

    /** Takes a value of the setting's type, or text as people type it. */
    public <T> Settings withAny(Setting<T> setting, @Nullable Object value) {
        return with(setting, value == null ? null : Values.convert(setting, value));
    }

    public Settings withDriverProperty(String name, String value) {
        Map<String, String> changed = new HashMap<>(driverProperties);
        changed.put(name, value);
        return withDriverProperties(changed);
    }

    public Settings withDriverProperties(Map<String, String> properties) {
        return new Settings(values, Map.copyOf(properties));
    }

    public boolean isSet(Setting<?> setting) {
        return values.containsKey(setting);
    }

    public <T> @Nullable T get(Setting<T> setting) {
        Object value = values.get(setting);
        return value != null ? setting.type().cast(value) : setting.defaultValue();
    }

    public <T> T getOr(Setting<T> setting, T fallback) {
        T value = get(setting);
        return value != null ? value : fallback;
    }

    /** Returns the value of a setting that has a default, and so is never null. */
    public <T> T require(Setting<T> setting) {
        return Objects.requireNonNull(get(setting), setting.name());
    }

    public Map<String, String> driverProperties() {
        return driverProperties;
    }
}
