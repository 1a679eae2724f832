package dev.cistern.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.server.PostgresServer;
import javax.sql.XADataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.jdbc.XADataSourceWrapper;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** With Narayana's own starter, which would otherwise wrap the data source itself. */
class XaTest {
    @Test
    void twoWrappedDataSourcesCommitAndRollBackTogether() throws Exception {
        JdbcDataSource h2 = new JdbcDataSource();
        h2.setURL("jdbc:h2:mem:second");
        CisternDataSource main;
        try (App app = new App()
                        .on(PostgresServer.shared())
                        .with("spring.jta.enabled=true", "spring.datasource.cistern.max-size=3")
                        .with("narayana.log-dir=target/transaction-log", "narayana.node-identifier=test")
                        .start();
                CisternDataSource second = (CisternDataSource)
                        app.context().getBean(XADataSourceWrapper.class).wrapDataSource(h2)) {
            main = app.pool();
            assertThat(main.getDataSource()).isInstanceOf(XADataSource.class);
            assertThat(main.getMaxSize()).isEqualTo(3);
            assertThat(second.getName()).isEqualTo("dataSource-2");
            JdbcTemplate one = new JdbcTemplate(main);
            JdbcTemplate other = new JdbcTemplate(second);
            one.execute("create table entry (n int)");
            other.execute("create table entry (n int)");

            TransactionTemplate transactions =
                    new TransactionTemplate(app.context().getBean(JtaTransactionManager.class));
            for (int n : new int[] {1, 2}) {
                transactions.executeWithoutResult(transaction -> {
                    one.update("insert into entry values (?)", n);
                    other.update("insert into entry values (?)", n);
                    if (n == 2) {
                        transaction.setRollbackOnly();
                    }
                });
            }

            assertThat(one.queryForList("select n from entry", Integer.class)).containsExactly(1);
            assertThat(other.queryForList("select n from entry", Integer.class)).containsExactly(1);
        }
        assertThat(main.isClosed()).isTrue();
    }

    @Test
    void aMissingManagerIsNamed() {
        assertThatThrownBy(
                        new App()
                                        .with(
                                                "spring.jta.enabled=true",
                                                "spring.autoconfigure.exclude=dev.snowdrop.boot.narayana.autoconfigure.NarayanaAutoConfiguration")
                                ::start)
                .hasMessageContaining("add a transaction manager, or remove cistern-jta");
    }
}
