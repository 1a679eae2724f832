package dev.cistern.boot;

import dev.cistern.micrometer.CisternMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Publishes every pool's meters. It looks for the pools only when bound, so that a pool may depend on the registry. */
final class PoolMeterBinder implements MeterBinder, AutoCloseable {
    private final ListableBeanFactory beans;
    private final boolean hikariNames;
    private final boolean distributions;
    private final List<CisternMetrics> bound = new CopyOnWriteArrayList<>();

    PoolMeterBinder(ListableBeanFactory beans, Environment environment) {
        Binder binder = Binder.get(environment);
        this.beans = beans;
        this.hikariNames = binder.bind("management.metrics.cistern.hikari-names", Boolean.class)
                .orElse(false);
        this.distributions = binder.bind("management.metrics.cistern.distributions", Boolean.class)
                .orElse(false);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Pools.in(beans).values().forEach(pool -> {
            CisternMetrics metrics = new CisternMetrics(pool);
            metrics = hikariNames ? metrics.withHikariNames() : metrics;
            metrics = distributions ? metrics.withDistributions() : metrics;
            bound.add(metrics);
            metrics.bindTo(registry);
        });
    }

    @Override
    public void close() {
        bound.forEach(CisternMetrics::close);
    }
}
