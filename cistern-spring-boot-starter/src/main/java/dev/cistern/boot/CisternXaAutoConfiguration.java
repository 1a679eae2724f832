package dev.cistern.boot;

import dev.cistern.jta.Jta;
import jakarta.transaction.TransactionManager;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.jdbc.XADataSourceWrapper;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;

/**
 * With {@code cistern-jta}, has Boot build the driver's {@code XADataSource} and hand it to Cistern. It comes before the
 * managers' starters, which add a wrapper of their own unless there is one, so it cannot depend on seeing their beans.
 */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.jdbc.XADataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.XADataSourceAutoConfiguration",
            "dev.snowdrop.boot.narayana.autoconfigure.NarayanaAutoConfiguration",
            "com.atomikos.spring.AtomikosAutoConfiguration"
        })
@ConditionalOnClass({Jta.class, XADataSourceWrapper.class})
@ConditionalOnProperty(name = "spring.jta.enabled", matchIfMissing = true)
@Conditional(OnNoOtherChoice.class)
public final class CisternXaAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    XADataSourceWrapper cisternXaDataSourceWrapper(
            Environment environment, ObjectProvider<TransactionManager> managers) {
        return new XaPoolWrapper(environment, managers);
    }
}
