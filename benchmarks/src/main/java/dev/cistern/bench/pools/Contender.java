package dev.cistern.bench.pools;

import com.alibaba.druid.pool.DruidDataSource;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.cistern.CisternDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import java.util.Locale;
import org.apache.commons.dbcp2.BasicDataSource;
import org.enhydra.jdbc.pool.StandardPoolDataSource;
import org.enhydra.jdbc.standard.StandardConnectionPoolDataSource;
import org.stone.beecp.BeeDataSource;
import org.stone.beecp.BeeDataSourceConfig;

/**
 * The pools under comparison. Each is given the driver, URL, credentials and maximum size, and otherwise keeps its
 * defaults. A constant added here takes part in every scenario.
 */
public enum Contender {
    CISTERN("Cistern") {
        @Override
        public OpenPool open(Database database, int maxSize) throws Exception {
            var pool = new CisternDataSource();
            pool.setDriverClassName(database.driverClass());
            pool.setUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setMaxSize(maxSize);
            pool.start();
            return new OpenPool(pool, pool::close);
        }
    },
    HIKARI("HikariCP") {
        @Override
        public OpenPool open(Database database, int maxSize) {
            var config = new HikariConfig();
            config.setDriverClassName(database.driverClass());
            config.setJdbcUrl(database.url());
            config.setUsername(database.user());
            config.setPassword(database.password());
            config.setMaximumPoolSize(maxSize);
            // HikariCP's getConnection is faster after this constructor than after the one without arguments.
            var pool = new HikariDataSource(config);
            return new OpenPool(pool, pool::close);
        }
    },
    AGROAL("Agroal") {
        @Override
        public OpenPool open(Database database, int maxSize) throws Exception {
            var pool = AgroalDataSource.from(agroalSettings(database, maxSize));
            return new OpenPool(pool, pool::close);
        }
    },
    BEECP("BeeCP") {
        @Override
        public OpenPool open(Database database, int maxSize) {
            var config = new BeeDataSourceConfig();
            config.setDriverClassName(database.driverClass());
            config.setJdbcUrl(database.url());
            config.setUsername(database.user());
            config.setPassword(database.password());
            config.setMaxActive(maxSize);
            var pool = new BeeDataSource(config);
            return new OpenPool(pool, pool::close);
        }
    },
    DRUID("Druid") {
        @Override
        public OpenPool open(Database database, int maxSize) throws Exception {
            var pool = new DruidDataSource();
            pool.setDriverClassName(database.driverClass());
            pool.setUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setMaxActive(maxSize);
            pool.init();
            return new OpenPool(pool, pool::close);
        }
    },
    DBCP2("DBCP2") {
        @Override
        public OpenPool open(Database database, int maxSize) throws Exception {
            var pool = new BasicDataSource();
            pool.setDriverClassName(database.driverClass());
            pool.setUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setMaxTotal(maxSize);
            pool.start();
            return new OpenPool(pool, pool::close);
        }
    },
    TOMCAT("Tomcat JDBC") {
        @Override
        public OpenPool open(Database database, int maxSize) throws Exception {
            var pool = new org.apache.tomcat.jdbc.pool.DataSource();
            pool.setDriverClassName(database.driverClass());
            pool.setUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setMaxActive(maxSize);
            pool.createPool();
            return new OpenPool(pool, pool::close);
        }
    },
    XAPOOL("XAPool") {
        @Override
        public OpenPool open(Database database, int maxSize) throws Exception {
            // XAPool takes no URL itself: it pools a ConnectionPoolDataSource, and this is its own.
            var source = new StandardConnectionPoolDataSource();
            source.setDriverName(database.driverClass());
            source.setUrl(database.url());
            var pool = new StandardPoolDataSource(source);
            pool.setUser(database.user());
            pool.setPassword(database.password());
            pool.setMinSize(Math.min(pool.getMinSize(), maxSize));
            pool.setMaxSize(maxSize);
            return new OpenPool(pool, () -> pool.shutdown(true));
        }
    };

    /** The maximum size wherever a scenario does not call for another. */
    public static final int USUAL_SIZE = 10;

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    public abstract OpenPool open(Database database, int maxSize) throws Exception;

    /** A pool of the usual size that has opened all its connections. */
    public OpenPool openFilled(Database database) throws Exception {
        OpenPool pool = open(database, USUAL_SIZE);
        pool.fill(USUAL_SIZE);
        return pool;
    }

    public static AgroalDataSourceConfigurationSupplier agroalSettings(Database database, int maxSize) {
        var config = new AgroalDataSourceConfigurationSupplier();
        config.connectionPoolConfiguration()
                .maxSize(maxSize)
                .connectionFactoryConfiguration()
                .connectionProviderClassName(database.driverClass())
                .jdbcUrl(database.url())
                .principal(new NamePrincipal(database.user()))
                .credential(new SimplePassword(database.password()));
        return config;
    }

    /** The name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
