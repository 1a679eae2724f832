package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.metadata.AbstractDataSourcePoolMetadata;

/** Feeds Boot's {@code jdbc.connections.*} gauges. It has numbers before the pool starts, or Boot would drop them. */
final class PoolMetadata extends AbstractDataSourcePoolMetadata<CisternDataSource> {
    PoolMetadata(CisternDataSource pool) {
        super(pool);
    }

    @Override
    public Integer getActive() {
        return getDataSource().stats().inUse();
    }

    @Override
    public Integer getIdle() {
        return getDataSource().stats().idle();
    }

    @Override
    public Integer getMax() {
        return getDataSource().capacity();
    }

    @Override
    public Integer getMin() {
        return getDataSource().getMinSize() * getDataSource().hostCount();
    }

    @Override
    public @Nullable String getValidationQuery() {
        return getDataSource().getValidationQuery();
    }

    /** On false, Boot tells Hibernate not to turn auto-commit off. So this is never a guess. */
    @Override
    public @Nullable Boolean getDefaultAutoCommit() {
        return getDataSource().getAutoCommit();
    }
}
