package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Finds the pools among an application's data sources, which may be proxies. */
final class Pools {
    private Pools() {}

    /** Each pool once, under the name of the first bean that leads to it. */
    static Map<String, CisternDataSource> in(ListableBeanFactory beans) {
        Map<String, CisternDataSource> pools = new LinkedHashMap<>();
        beans.getBeansOfType(DataSource.class, false, true).forEach((name, dataSource) -> {
            CisternDataSource pool = behind(dataSource);
            if (pool != null && !pools.containsValue(pool)) {
                pools.put(name, pool);
            }
        });
        return pools;
    }

    static @Nullable CisternDataSource behind(@Nullable DataSource dataSource) {
        if (dataSource instanceof DelegatingDataSource proxy) {
            return behind(proxy.getTargetDataSource());
        }
        // A router would answer for whichever target is current, as if it had no others.
        if (dataSource == null || dataSource instanceof AbstractRoutingDataSource) {
            return null;
        }
        try {
            return dataSource.isWrapperFor(CisternDataSource.class) ? dataSource.unwrap(CisternDataSource.class) : null;
        } catch (SQLException | UnsupportedOperationException notAWrapper) {
            return null;
        }
    }
}
