package dev.cistern.examples.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.TransientBorrowException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mybatis.spring.MyBatisSystemException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** What each of Spring's ways to the database makes of a timeout, at the borrow and at the first statement. */
@Timeout(180)
class FailedWaitTest {
    private record Way(String name, Runnable work, Class<?> atBorrow, Class<?> atStatement) {}

    @ParameterizedTest
    @ValueSource(strings = {"session", "transaction"})
    void aTimeoutIsAResourceFailureAfterOneWait(String leaseMode) throws SQLException {
        try (RunningShop shop = new RunningShop(
                "spring.main.web-application-type=none",
                "local.server.port=0",
                "spring.datasource.cistern.lease-mode=" + leaseMode)) {
            CisternDataSource pool = shop.bean(CisternDataSource.class);
            pool.resize(1, 1);
            try (Connection holder = pool.getConnection()) {
                holder.setAutoCommit(false);
                holder.createStatement().execute("select 1");
                pool.setAcquireTimeout(Duration.ZERO);
                for (Way way : ways(shop, pool)) {
                    long before = pool.stats().timeouts();
                    assertThatThrownBy(way.work::run)
                            .isExactlyInstanceOf(leaseMode.equals("session") ? way.atBorrow : way.atStatement)
                            .hasRootCauseInstanceOf(TransientBorrowException.class);
                    assertThat(pool.stats().timeouts() - before)
                            .as("waits of %s", way.name)
                            .isOne();
                }
                assertThatThrownBy(() -> pool.getConnection().createStatement().execute("select 1"))
                        .isInstanceOf(TransientBorrowException.class);
            }
        }
    }

    private static List<Way> ways(RunningShop shop, CisternDataSource pool) {
        Class<?> resourceFailure = DataAccessResourceFailureException.class;
        Class<?> noConnection = CannotGetJdbcConnectionException.class;
        Class<?> noTransaction = CannotCreateTransactionException.class;
        Products products = shop.bean(Products.class);
        Sales sales = shop.bean(Sales.class);
        TransactionTemplate transaction = shop.bean(TransactionTemplate.class);
        return List.of(
                new Way(
                        "a template bean",
                        () -> shop.bean(JdbcTemplate.class).execute("select 1"),
                        noConnection,
                        noConnection),
                new Way(
                        "a batch",
                        () -> new JdbcTemplate(pool).batchUpdate("delete from sale"),
                        noConnection,
                        resourceFailure),
                new Way("a template", () -> new JdbcTemplate(pool).execute("select 1"), noConnection, resourceFailure),
                new Way("MyBatis", () -> sales.sold(1), MyBatisSystemException.class, resourceFailure),
                new Way("JPA", () -> products.stock(1), resourceFailure, resourceFailure),
                new Way(
                        "JPA in a transaction",
                        () -> transaction.execute(status -> products.stock(1)),
                        noTransaction,
                        resourceFailure),
                new Way(
                        "MyBatis in a transaction",
                        () -> transaction.execute(status -> sales.sold(1)),
                        noTransaction,
                        resourceFailure));
    }
}
