package dev.cistern.boot;

import dev.cistern.CisternDataSource;
import java.sql.SQLException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.jdbc.DataSourceProperties;
import org.springframework.boot.autoconfigure.jdbc.JdbcConnectionDetails;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The {@code dataSource} bean, from Boot 3's types. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(DataSourceProperties.class)
@EnableConfigurationProperties(DataSourceProperties.class)
class Boot3DataSourceConfiguration {
    @Bean(MainPool.BEAN_NAME)
    CisternDataSource dataSource(
            Environment environment, DataSourceProperties properties, ObjectProvider<JdbcConnectionDetails> services)
            throws SQLException {
        JdbcConnectionDetails service = services.getIfAvailable();
        return MainPool.create(
                environment,
                new ConnectionDetails(
                        properties::determineUrl,
                        properties.getUsername(),
                        properties.getPassword(),
                        properties.getDriverClassName()),
                service == null
                        ? null
                        : new ConnectionDetails(
                                service::getJdbcUrl,
                                service.getUsername(),
                                service.getPassword(),
                                service.getDriverClassName()));
    }
}
