package dev.cistern.boot;

import dev.cistern.BorrowFailure;
import dev.cistern.TransientBorrowException;
import java.sql.SQLException;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.SQLExceptionTranslator;

/**
 * Has each {@code JdbcTemplate} bean report a failed borrow in one way, wherever it fails. With leases, JTA or several
 * hosts the wait comes at the first statement, whose errors Spring would translate as the database's own.
 */
final class LateBorrowFailures implements BeanPostProcessor {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof JdbcTemplate template) {
            SQLExceptionTranslator usual = template.getExceptionTranslator();
            template.setExceptionTranslator((task, sql, error) -> {
                // The pool wraps a transient failure for Spring's own translators.
                SQLException failure = error.getCause() instanceof TransientBorrowException wrapped ? wrapped : error;
                return failure instanceof BorrowFailure
                        ? new CannotGetJdbcConnectionException("Failed to obtain JDBC Connection", failure)
                        : usual.translate(task, sql, error);
            });
        }
        return bean;
    }
}
