package dev.cistern.pool;

import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The settings that every pool has, whatever it holds. Each method throws {@link IllegalArgumentException} for a value
 * out of range. For a {@link Pool}, a "connection" here is one of its resources. Not for extension outside Cistern.
 *
 * @param <B> the builder's own type
 */
@SuppressWarnings("exports") // The protected members are for Cistern's own two builders.
public abstract class PoolBuilder<B extends PoolBuilder<B>> {
    protected Settings settings = Settings.DEFAULTS;
    protected final List<PoolListener> listeners = new ArrayList<>();

    protected PoolBuilder() {}

    /** Adds a listener. */
    public B listener(PoolListener listener) {
        listeners.add(Objects.requireNonNull(listener, "listener"));
        return self();
    }

    // The build adds the methods of each setting here, from src/build/settings.txt.

    protected final <V> B set(Setting<V> setting, V value) {
        settings = settings.withArgument(setting, value);
        return self();
    }

    @SuppressWarnings("unchecked")
    private B self() {
        return (B) this;
    }
}
