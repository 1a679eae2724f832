package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;

/** Has a pool that is annotated with {@code @ConfigurationProperties} parse its own settings. */
final class PoolBindHandler extends AbstractBindHandler {
    /** How the keys begin that share {@code spring.datasource} with the URL and the login, but are not the pool's. */
    private static final List<String> BOOTS_OWN = List.of(
            "type",
            "generateuniquename",
            "jndiname",
            "embeddeddatabaseconnection",
            "connectionfetch",
            "xa",
            "cistern",
            "hikari",
            "tomcat",
            "dbcp2",
            "oracleucp");

    private final Environment environment;

    PoolBindHandler(BindHandler parent, Environment environment) {
        super(parent);
        this.environment = environment;
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        CisternDataSource pool = pool(target, context);
        if (pool == null) {
            return super.onStart(name, target, context);
        }
        String prefix = name.toString();
        Properties own = PropertyGroup.read(environment, prefix);
        if (prefix.equals("spring.datasource")) {
            own.keySet().removeIf(key -> BOOTS_OWN.stream().anyMatch(PropertyGroup.fold(key.toString())::startsWith));
            new PoolProperties(prefix).add(own).applyTo(pool);
            PoolProperties.of(environment, FormerPool.ofDeclaredBean(environment))
                    .applyTo(pool);
        } else {
            new PoolProperties(prefix).add(own).applyTo(pool);
        }
        return null; // Nothing is left for Boot to bind.
    }

    @Override
    public void onFinish(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, @Nullable Object result)
            throws Exception {
        // Under ignoreUnknownFields=false, Boot would take every key that it did not bind itself for unknown.
        if (pool(target, context) == null) {
            super.onFinish(name, target, context, result);
        }
    }

    /** Only the annotated bean itself: below it, asking for the value would call other people's getters. */
    private static @Nullable CisternDataSource pool(Bindable<?> target, BindContext context) {
        Supplier<?> value = target.getValue();
        return context.getDepth() == 0 && value != null && value.get() instanceof CisternDataSource pool ? pool : null;
    }
}
