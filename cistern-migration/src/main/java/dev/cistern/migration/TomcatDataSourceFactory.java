package dev.cistern.migration;

import dev.cistern.CisternDataSource;
import dev.cistern.CisternDataSourceFactory;
import java.util.Properties;
import javax.naming.Context;
import org.jspecify.annotations.Nullable;

/** Makes a Cistern pool from a {@code <Resource>} that was written for Tomcat JDBC. Name it in {@code factory}. */
public final class TomcatDataSourceFactory extends CisternDataSourceFactory {
    public TomcatDataSourceFactory() {}

    @Override
    @SuppressWarnings("exports") // Users need not have JSpecify on their module path.
    protected CisternDataSource create(Properties attributes, @Nullable Context context) {
        CisternDataSource pool = new CisternDataSource();
        pool.setJmx(true); // Unless jmxEnabled says otherwise: the container registered the old pool's gauges.
        Translator.from(Peer.TOMCAT_JDBC).withPrefix("").translate(attributes).applyTo(pool, context);
        return pool;
    }
}
