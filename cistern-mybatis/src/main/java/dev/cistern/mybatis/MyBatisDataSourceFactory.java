package dev.cistern.mybatis;

import dev.cistern.CisternDataSource;
import java.util.Properties;
import org.apache.ibatis.datasource.DataSourceException;
import org.apache.ibatis.datasource.DataSourceFactory;
import org.jspecify.annotations.Nullable;

/**
 * The {@code type} of a MyBatis {@code <dataSource>} whose properties are Cistern's settings. MyBatis's own {@code
 * driver} is taken for {@code driverClassName}. MyBatis never closes a data source, so the application does.
 */
public final class MyBatisDataSourceFactory implements DataSourceFactory {
    private @Nullable CisternDataSource pool;

    public MyBatisDataSourceFactory() {}

    @Override
    public void setProperties(Properties properties) {
        Properties settings = (Properties) properties.clone();
        Object driver = settings.remove("driver");
        if (driver != null) {
            // Another spelling of the key, so that a contradiction with driverClassName is reported.
            settings.put("driver-class-name", driver);
        }
        try {
            pool = new CisternDataSource(settings);
        } catch (IllegalArgumentException e) {
            throw new DataSourceException(e.getMessage(), e);
        }
    }

    /** The same pool each time. It starts at its first use. */
    @Override
    public CisternDataSource getDataSource() {
        if (pool == null) {
            throw new DataSourceException("The pool has no settings: call setProperties first");
        }
        return pool;
    }
}
