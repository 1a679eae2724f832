package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Builds the pool that stands in for Boot's. */
final class MainPool {
    static final String BEAN_NAME = "dataSource";

    private MainPool() {}

    /**
     * @param configured from {@code spring.datasource.*}, which the pool's own settings override
     * @param service from a {@code JdbcConnectionDetails} bean, which overrides them
     */
    static CisternDataSource create(
            Environment environment, ConnectionDetails configured, @Nullable ConnectionDetails service)
            throws SQLException {
        Properties translated = FormerPool.inPlaceOfBoots(environment, name -> ClassUtils.isPresent(name, null));
        CisternDataSource pool = PoolProperties.of(environment, translated).newPool();
        if (service != null) {
            service.impose(pool);
        } else {
            configured.fillIn(pool);
        }
        pool.setName(name(pool, environment));
        startIfAsked(pool, environment);
        return pool;
    }

    static String name(CisternDataSource pool, Environment environment) {
        String name = pool.getName();
        return name != null ? name : environment.getProperty("spring.datasource.name", BEAN_NAME);
    }

    /** Boot's pools start on first use. Choosing what {@code start()} does is a request to call it. */
    static void startIfAsked(CisternDataSource pool, Environment environment) throws SQLException {
        if (PoolProperties.own(environment).has("startCheck")) {
            try {
                pool.start();
            } catch (SQLException e) {
                pool.close(); // It never becomes a bean, so nobody else will.
                throw e;
            }
        }
    }
}
